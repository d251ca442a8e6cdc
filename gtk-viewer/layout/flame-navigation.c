/* Where the arrow keys lead in the timeline and the flame graph. */

#include "gtk-viewer/layout/flame-navigation.h"

/* The longest event that overlaps @range, or NULL. */
static const FlameEvent *
find_longest (const FlameSeries *events, FlameRange range)
{
  const FlameEvent *longest = NULL;
  const FlameEvent *event;

  for (gsize i = flame_series_find (events, range.start_ns);
       (event = flame_series_get (events, i)) != NULL && event->start_ns < range.end_ns; i++)
    if (longest == NULL || flame_event_get_duration (event) > flame_event_get_duration (longest))
      longest = event;

  return longest;
}

static const FlameEvent *
find_nearest (const FlameSeries *events, FlameRange range)
{
  const FlameEvent *longest = find_longest (events, range);
  gsize index = flame_series_find (events, range.start_ns);
  const FlameEvent *before = index > 0 ? flame_series_get (events, index - 1) : NULL;
  const FlameEvent *after = flame_series_get (events, index);

  if (longest != NULL)
    return longest;
  if (before == NULL || after == NULL)
    return before != NULL ? before : after;
  return range.start_ns - before->end_ns < after->start_ns - range.end_ns ? before : after;
}

/* Whether the arrow keys may jump into @lane. Nested scopes are reached only through a parent. */
static gboolean
is_entrance (const FlameLane *lane)
{
  return lane->events != NULL && flame_series_get_length (lane->events) > 0 &&
         (lane->id.kind != FLAME_LANE_SCOPES || lane->id.index == 0);
}

static FlameSpot
find_start (const FlameLanes *lanes, FlameRange visible)
{
  const FlameLane *found = NULL;

  for (guint i = 0; i < lanes->n_lanes; i++)
    if (is_entrance (&lanes->lanes[i]) &&
        (found == NULL ||
         (found->id.kind != FLAME_LANE_SCOPES && lanes->lanes[i].id.kind == FLAME_LANE_SCOPES)))
      found = &lanes->lanes[i];

  return (FlameSpot){ found, found != NULL ? find_nearest (found->events, visible) : NULL };
}

static FlameSpot
move_sideways (FlameSpot from, FlameMove move)
{
  const FlameSeries *events = from.lane->events;
  gsize index = move == FLAME_MOVE_NEXT
                    ? flame_events_find_start (events, from.event->start_ns + 1)
                    : flame_events_find_start (events, from.event->start_ns) - 1;
  const FlameEvent *event = flame_series_get (events, index);

  return event != NULL ? (FlameSpot){ from.lane, event } : from;
}

static FlameSpot
move_across (const FlameLanes *lanes, FlameSpot from, int step)
{
  FlameRange range = flame_event_get_range (from.event);
  guint first = (guint) (from.lane - lanes->lanes) + step;

  for (guint i = first; i < lanes->n_lanes; i += step)
    {
      const FlameLane *lane = &lanes->lanes[i];
      const FlameEvent *event = NULL;

      if (is_entrance (lane))
        event = find_nearest (lane->events, range);
      else if (i == first && lane->events != NULL)
        event = step < 0 ? find_nearest (lane->events, range) : find_longest (lane->events, range);

      if (event != NULL)
        return (FlameSpot){ lane, event };
    }

  return from;
}

FlameSpot
flame_lanes_move (const FlameLanes *lanes, FlameSpot from, FlameMove move, FlameRange visible)
{
  if (from.event == NULL)
    return find_start (lanes, visible);
  if (move == FLAME_MOVE_PREVIOUS || move == FLAME_MOVE_NEXT)
    return move_sideways (from, move);
  return move_across (lanes, from, move == FLAME_MOVE_TO_PARENT ? -1 : 1);
}

guint32
flame_tree_move (const FlameTree *tree, guint32 from, FlameMove move)
{
  const FlameNode *node;
  guint32 neighbour;

  if (from == FLAME_NO_NODE)
    return tree->n_nodes > 1 ? 1 : FLAME_NO_NODE;

  node = &tree->nodes[from];
  if (move == FLAME_MOVE_TO_PARENT)
    return node->depth > 1 ? node->parent : from;
  if (move == FLAME_MOVE_TO_CHILD)
    return node->n_children > 0 ? node->first_child : from;

  neighbour = move == FLAME_MOVE_NEXT ? from + 1 : from - 1;
  return neighbour < tree->n_nodes && tree->nodes[neighbour].depth == node->depth ? neighbour
                                                                                  : from;
}
