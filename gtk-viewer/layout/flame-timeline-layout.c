/* Places the events, gaps and counter values of one lane as boxes. */

#include "gtk-viewer/layout/flame-timeline-layout.h"

#include "libflame/analysis/flame-walk.h"

#define MIN_GAP_WIDTH 6
#define MAX_VALUES_READ ((gsize) 2 * FLAME_VALUES_PER_PEAK)
#define PICK_DISTANCE 3

/* Reads a series at rising indices, and searches it only when an index leaves the chunk. */
typedef struct
{
  const FlameSeries *series;
  const FlameEvent *run;
  gsize first;
  gsize length;
} Reader;

static inline const FlameEvent *
read_event (Reader *reader, gsize index)
{
  if (index - reader->first >= reader->length)
    {
      reader->run = flame_series_get_run (reader->series, index, &reader->length);
      reader->first = index;
    }

  return &reader->run[index - reader->first];
}

/* How many events after the one at @index also end by @limit_ns. An answer that is too low only
 * costs the caller another call, so @guess, the previous answer, is tried before a search. */
static gsize
count_followers (Reader *reader, gsize index, gsize n_events, gint64 limit_ns, gsize guess)
{
  gint64 start_ns = read_event (reader, index)->start_ns;

  if (guess > 0 && index + guess < n_events)
    {
      gint64 end_ns = read_event (reader, index + guess)->end_ns;

      if (end_ns <= limit_ns && end_ns - start_ns >= limit_ns - end_ns)
        return guess;
    }

  if (index + 1 == n_events || read_event (reader, index + 1)->end_ns > limit_ns)
    return 0;

  /* A little too low, so that it is likely to serve as the next guess. */
  guess = flame_series_find (reader->series, limit_ns) - index - 1;
  return guess - guess / 8;
}

void
flame_layout_events (const FlameLanes *lanes,
                     const FlameLane *lane,
                     const FlameSeries *events,
                     const FlameBand *band,
                     GArray *boxes)
{
  const FlameViewport *viewport = band->viewport;
  gint64 narrow_ns = flame_viewport_get_duration (viewport, FLAME_BOX_MIN_WIDTH);
  gint64 end_ns = flame_viewport_get_time (viewport, viewport->width);
  gsize n_events = flame_series_get_length (events);
  gsize index = flame_series_find (events, flame_viewport_get_time (viewport, 0) - 1);
  Reader reader = { events };
  gsize n_followers = 0;

  for (; index < n_events && read_event (&reader, index)->start_ns <= end_ns; index++)
    {
      const FlameEvent *event = read_event (&reader, index);
      FlameRange range = flame_event_get_range (event);
      FlameBox box = {
        .name = flame_lanes_get_name (lanes, lane, event),
        .flags = event->flags,
        .id = event->id,
        .duration_ns = flame_event_get_duration (event),
        .cpu_ns = event->cpu_ns,
      };

      if (box.duration_ns < narrow_ns)
        {
          n_followers =
              count_followers (&reader, index, n_events, range.start_ns + narrow_ns, n_followers);
          index += n_followers;
          event = read_event (&reader, index);
          range.end_ns = event->end_ns;
          box.kind = FLAME_BOX_MERGED;
          box.flags |= event->flags;
          if (box.name != flame_lanes_get_name (lanes, lane, event))
            box.name = 0;
        }

      box.rect = flame_box_place (viewport, range, band->y, band->height);
      flame_boxes_add (boxes, &box);
    }
}

gboolean
flame_lane_find_gap (const FlameLanes *lanes, const FlameLane *lane, gint64 time_ns, FlameGap *gap)
{
  gsize index = flame_series_find (lane->events, time_ns);
  const FlameEvent *before = index > 0 ? flame_series_get (lane->events, index - 1) : NULL;
  const FlameEvent *after = flame_series_get (lane->events, index);

  gap->parent = NULL;
  if (after != NULL && after->start_ns <= time_ns)
    return FALSE;

  if (lane->id.index > 0)
    {
      const FlameSeries *above = lane->thread->rows[lane->id.index - 1];

      gap->parent = flame_series_get (above, flame_series_find (above, time_ns));
      if (gap->parent == NULL || gap->parent->start_ns > time_ns)
        return FALSE;

      if (before != NULL && before->end_ns <= gap->parent->start_ns)
        before = NULL;
      if (after != NULL && after->start_ns >= gap->parent->end_ns)
        after = NULL;
      if (before == NULL && after == NULL)
        return FALSE;

      gap->range = flame_event_get_range (gap->parent);
    }
  else if (before == NULL || after == NULL)
    return FALSE;

  if (before != NULL)
    gap->range.start_ns = before->end_ns;
  if (after != NULL)
    gap->range.end_ns = after->start_ns;

  return flame_gap_is_shown (gap->range.start_ns, gap->range.end_ns,
                             lanes->profile->info.min_duration_ns);
}

/* Every gap touches a scope, so between two boxes only the two ends need to be looked at. */
static void
add_gaps_between (const FlameLanes *lanes,
                  const FlameLane *lane,
                  const FlameBand *band,
                  const float edges[2],
                  GArray *boxes)
{
  const double probes[] = { edges[0] + FLAME_BOX_MIN_WIDTH, edges[1] - FLAME_BOX_MIN_WIDTH };
  FlameGap gap;

  if (edges[1] - edges[0] < MIN_GAP_WIDTH)
    return;

  for (guint i = 0; i < G_N_ELEMENTS (probes); i++)
    if (flame_lane_find_gap (lanes, lane, flame_viewport_get_time (band->viewport, probes[i]),
                             &gap))
      {
        FlameBox box = {
          .rect = flame_box_place (band->viewport, gap.range, band->y, band->height),
          .kind = FLAME_BOX_GAP,
          .duration_ns = gap.range.end_ns - gap.range.start_ns,
        };

        flame_boxes_add (boxes, &box);
        if (gap.range.end_ns > flame_viewport_get_time (band->viewport, probes[1]))
          return;
      }
}

void
flame_layout_gaps (const FlameLanes *lanes,
                   const FlameLane *lane,
                   const FlameBand *band,
                   GArray *boxes)
{
  guint n_boxes = boxes->len;
  float edges[2] = { 0 };

  for (guint i = 0; i < n_boxes; i++)
    {
      graphene_rect_t rect = g_array_index (boxes, FlameBox, i).rect;

      edges[1] = rect.origin.x;
      add_gaps_between (lanes, lane, band, edges, boxes);
      edges[0] = rect.origin.x + rect.size.width;
    }

  edges[1] = band->viewport->width;
  add_gaps_between (lanes, lane, band, edges, boxes);
}

static const FlameEvent *
get_value_at (const FlameLane *lane, gint64 time_ns)
{
  gsize index = flame_series_find (lane->events, time_ns);

  return index > 0 ? flame_series_get (lane->events, index - 1) : NULL;
}

/* The highest of @peak and the values from @first to @end. Of many, only some are looked at. */
static const FlameEvent *
find_higher (const FlameEvent *peak, const FlameSeries *values, gsize first, gsize end)
{
  Reader reader = { values };

  for (gsize i = first; i < end; i += (end - first - 1) / MAX_VALUES_READ + 1)
    if (read_event (&reader, i)->value > peak->value)
      peak = read_event (&reader, i);

  return peak;
}

/* The highest value in a column of pixels. Values are only sampled, but the lane's peaks cover
 * those that are skipped, so a spike can be missed only in a lane that has no peaks yet. */
static const FlameEvent *
find_peak (const FlameLane *lane, gint64 start_ns, gint64 end_ns)
{
  const FlameEvent *peak = get_value_at (lane, end_ns);
  const FlameSeries *values = lane->events;

  for (guint level = 0; peak != NULL; level++)
    {
      gsize first = flame_series_find (values, start_ns);
      gsize end = flame_series_find (values, end_ns);

      if (end - first <= MAX_VALUES_READ || lane->peaks == NULL)
        return find_higher (peak, values, first, end);

      peak = find_higher (peak, values, first, first + FLAME_VALUES_PER_PEAK);
      peak = find_higher (peak, values, end - FLAME_VALUES_PER_PEAK, end);
      values = g_ptr_array_index (lane->peaks, level);
    }

  return NULL;
}

void
flame_layout_counter (const FlameLane *lane,
                      const FlameBand *band,
                      GArray *boxes,
                      double *lowest,
                      double *highest)
{
  g_autoptr (GArray) values = g_array_new (FALSE, FALSE, sizeof (double));
  const FlameEvent *previous = NULL;
  guint first = boxes->len;
  int width = (int) band->viewport->width;

  *lowest = *highest = 0;
  for (int x = 0; x < width; x += FLAME_BOX_MIN_WIDTH)
    {
      int end = MIN (x + FLAME_BOX_MIN_WIDTH, width);
      const FlameEvent *event = find_peak (lane, flame_viewport_get_time (band->viewport, x),
                                           flame_viewport_get_time (band->viewport, end));
      FlameBox box = { .rect = { { x, band->y }, { end - x, band->height } } };

      if (event == NULL)
        continue;

      if (previous != NULL && event->value == previous->value)
        {
          g_array_index (boxes, FlameBox, boxes->len - 1).rect.size.width += end - x;
          continue;
        }

      previous = event;
      *lowest = MIN (*lowest, event->value);
      *highest = MAX (*highest, event->value);
      g_array_append_vals (values, &event->value, 1);
      g_array_append_val (boxes, box);
    }

  for (guint i = 0; i < values->len; i++)
    {
      graphene_rect_t *rect = &g_array_index (boxes, FlameBox, first + i).rect;
      /* Halved, since the difference of two finite values need not be finite. */
      double span = *highest / 2 - *lowest / 2;
      double share = span > 0 ? (g_array_index (values, double, i) / 2 - *lowest / 2) / span : 0;

      rect->size.height = 1 + (int) (share * (band->height - 1));
      rect->origin.y += band->height - rect->size.height;
    }
}

const FlameEvent *
flame_lane_pick (const FlameLane *lane, const FlameViewport *viewport, double x)
{
  gint64 time_ns = flame_viewport_get_time (viewport, x);
  gint64 reach_ns = flame_viewport_get_duration (viewport, PICK_DISTANCE);
  const FlameEvent *before;
  const FlameEvent *after;

  if (lane->events == NULL)
    return NULL;

  before = get_value_at (lane, time_ns);
  if (flame_lane_is_track (lane, FLAME_TRACK_COUNTER))
    return before;

  after = flame_series_get (lane->events, flame_series_find (lane->events, time_ns));
  if (after != NULL && (before == NULL || after->start_ns - time_ns <= time_ns - before->end_ns))
    return after->start_ns - time_ns <= reach_ns ? after : NULL;

  return before != NULL && time_ns - before->end_ns <= reach_ns ? before : NULL;
}
