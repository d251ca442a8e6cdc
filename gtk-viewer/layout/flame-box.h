#pragma once

#include <graphene.h>

#include "gtk-viewer/layout/flame-viewport.h"

/* What is narrower than this is merged with its neighbours. */
#define FLAME_BOX_MIN_WIDTH 2

typedef enum
{
  FLAME_BOX_SINGLE,
  FLAME_BOX_MERGED, /* things too narrow to tell apart */
  FLAME_BOX_GAP,    /* time that no scope accounts for */
} FlameBoxKind;

/* Something to draw, in whole pixels: at least one wide, and inside the viewport. */
typedef struct
{
  graphene_rect_t rect;
  FlameBoxKind kind;
  guint32 name;  /* as in a tree; 0 for a gap, or for a merged box of several names */
  guint32 flags; /* FlameEventFlags */
  guint32 id;    /* the id of its event or, in a flame graph, the index of its node */
  gint64 duration_ns;
  gint64 cpu_ns;
} FlameBox;

/* Where @range lies in a row at @y. */
graphene_rect_t
flame_box_place (const FlameViewport *viewport, FlameRange range, float y, float height);

/* Appends @box to @boxes. If it and the last are merged boxes that touch, they become one. */
void flame_boxes_add (GArray *boxes, const FlameBox *box);
