#pragma once

#include "gtk-viewer/layout/flame-graph-layout.h"

typedef enum
{
  FLAME_MOVE_PREVIOUS,
  FLAME_MOVE_NEXT,
  FLAME_MOVE_TO_PARENT,
  FLAME_MOVE_TO_CHILD,
} FlameMove;

/* Where an arrow key leads; where there is no way on, it stays.
 *
 * In the timeline the child is the longest one, since that is where the time went. Above an
 * outermost scope, and below one with no child, lie the strips and the other threads. From nowhere,
 * every key leads to the longest outermost scope in @visible. */
FlameSpot
flame_lanes_move (const FlameLanes *lanes, FlameSpot from, FlameMove move, FlameRange visible);

guint32 flame_tree_move (const FlameTree *tree, guint32 from, FlameMove move);
