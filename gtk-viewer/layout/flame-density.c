/* Keeps a lane that is zoomed out from looking busier than it was. Every event is at least a pixel
 * wide, so short ones would fill a row however little time they took. */

#include "gtk-viewer/layout/flame-density.h"

#include <math.h>

#include "libflame/analysis/flame-figures.h"

#define BAR_WIDTH 12
#define MAX_EVENTS_READ 16
#define MIN_HEIGHT_DIVISOR 10

/* The fractions of its multiples spread evenly, and never fall in step with a pattern of events. */
#define GOLDEN_RATIO 0.6180339887

/* The summed lengths of @n_events from @first on. If they are many, it is estimated from a few. */
static double
sum_durations (const FlameSeries *events, gsize first, gsize n_events)
{
  gsize n_read = MIN (n_events, MAX_EVENTS_READ);
  double sum_ns = 0;

  for (gsize i = 0; i < n_read; i++)
    {
      gsize index = n_read == n_events ? i : (gsize) (fmod (i * GOLDEN_RATIO, 1) * n_events);

      sum_ns += (double) flame_event_get_duration (flame_series_get (events, first + index));
    }
  return n_read > 0 ? sum_ns * n_events / n_read : 0;
}

/* Only the events at the two ends can reach out of @range. */
static double
measure_covered (const FlameSeries *events, FlameRange range)
{
  gsize first = flame_series_find (events, range.start_ns);
  gsize last = flame_series_find (events, range.end_ns);
  double covered_ns = 0;

  if (last < flame_series_get_length (events))
    covered_ns += (double) flame_event_get_overlap (flame_series_get (events, last), &range);
  if (first < last)
    covered_ns += (double) flame_event_get_overlap (flame_series_get (events, first), &range) +
                  sum_durations (events, first + 1, last - first - 1);
  return covered_ns;
}

/* Boxes are rounded to whole pixels, so their events may lie half a pixel outside @box. */
static float
get_height (const FlameSeries *events,
            const FlameBand *band,
            const graphene_rect_t *box,
            float left,
            float right)
{
  const FlameViewport *viewport = band->viewport;
  FlameRange range = {
    flame_viewport_get_time (viewport, left > box->origin.x ? left : left - 0.5),
    flame_viewport_get_time (viewport,
                             right < box->origin.x + box->size.width ? right : right + 0.5),
  };
  double share = measure_covered (events, range) /
                 (double) MAX (flame_viewport_get_duration (viewport, right - left), 1);

  return MAX (roundf (band->height * (float) MIN (share, 1)),
              MAX (floorf (band->height / MIN_HEIGHT_DIVISOR), 1));
}

static void
cut_into_bars (const FlameSeries *events, const FlameBand *band, GArray *boxes, guint index)
{
  FlameBox bar = g_array_index (boxes, FlameBox, index);
  const graphene_rect_t whole = bar.rect;
  float start = whole.origin.x;
  float end = start + whole.size.width;

  for (int x = (int) start; x < (int) end; x += BAR_WIDTH)
    {
      float left = (float) x;
      float right = MIN (left + BAR_WIDTH, end);
      float height = get_height (events, band, &whole, left, right);
      graphene_rect_t *last = &g_array_index (boxes, FlameBox, index).rect;

      bar.rect =
          (graphene_rect_t){ { left, band->y + band->height - height }, { right - left, height } };
      if (left == start)
        *last = bar.rect;
      else if (fabsf (last->size.height - height) <= floorf (height / MIN_HEIGHT_DIVISOR))
        last->size.width += right - left;
      else
        index = g_array_append_val (boxes, bar)->len - 1;
    }
}

void
flame_layout_density (const FlameSeries *events, const FlameBand *band, GArray *boxes)
{
  for (guint i = 0, n_boxes = boxes->len; i < n_boxes; i++)
    {
      const FlameBox *box = &g_array_index (boxes, FlameBox, i);

      if (box->kind == FLAME_BOX_MERGED && !(box->flags & FLAME_EVENT_LATE))
        cut_into_bars (events, band, boxes, i);
    }
}
