/* Draws the chart of frames: a bar for each, split by phase, against the refresh interval. */

#include "gtk-viewer/views/flame-frames-draw.h"

#include <math.h>

#include "gtk-viewer/layout/flame-frame-bars.h"

#define MARGIN 6
#define LATE_MARK_HEIGHT 5
#define CAP_HEIGHT 3
#define SWATCH_SIZE 10
#define TICK_SPACING_ROWS 4.5

typedef struct
{
  FlameCanvas *canvas;
  FlamePainter *painter;
  const FlameViewport *viewport;
  float top;
  float bottom;
  gint64 scale_ns;
} Chart;

static float
get_y (const Chart *chart, double time_ns)
{
  return roundf (chart->bottom -
                 (chart->bottom - chart->top) * (float) (time_ns / (double) chart->scale_ns));
}

/* A bar that is too long keeps its proportions, and gets a cap. */
static void
draw_bar (const Chart *chart, const FlameFrameBar *bar, gboolean is_muted)
{
  const FlameFrameTime *time = bar->time;
  double shrink = (double) chart->scale_ns / (double) MAX (time->duration_ns, chart->scale_ns);
  float width = MAX (1, bar->width - 1);
  float bottom = chart->bottom;
  double sum_ns = 0;

  for (FlamePhase phase = 0; phase < FLAME_N_PHASES; phase++)
    {
      float top = get_y (chart, (sum_ns += (double) time->phase_ns[phase]) * shrink);

      if (phase == FLAME_N_PHASES - 1)
        top = MIN (top, chart->bottom - 1);
      flame_painter_fill (chart->painter, is_muted ? FLAME_INK_LINE : FLAME_INK_PHASES + phase,
                          flame_rect (bar->x, top, width, bottom - top));
      bottom = top;
    }

  if (shrink < 1)
    flame_painter_fill (chart->painter, is_muted ? FLAME_INK_FAINT : FLAME_INK_TEXT,
                        flame_rect (bar->x, chart->top - CAP_HEIGHT - 1, width, CAP_HEIGHT));
  if (time->is_late)
    flame_painter_fill (chart->painter, is_muted ? FLAME_INK_BAD_WASH : FLAME_INK_BAD,
                        flame_rect (bar->x, chart->bottom + 2, width, LATE_MARK_HEIGHT));
}

static void
label_level (const Chart *chart, gint64 time_ns, FlameInk ink)
{
  g_autofree char *text = flame_format_duration (time_ns);
  float height = flame_canvas_get_row_height (chart->canvas);
  float gutter = flame_canvas_get_gutter (chart->canvas);

  flame_painter_write (chart->painter, ink,
                       flame_rect (MARGIN - gutter, get_y (chart, (double) time_ns) - height / 2,
                                   gutter - MARGIN, height),
                       text);
}

/* The interval changes when a window moves to another monitor. */
static void
draw_intervals (const Chart *chart, GArray *bars)
{
  const FlameFrameBar *all = (const FlameFrameBar *) bars->data;
  guint first = 0;

  for (guint i = 0; i < bars->len; i++)
    {
      float y = get_y (chart, (double) all[first].time->interval_ns);

      if (i + 1 < bars->len && get_y (chart, (double) all[i + 1].time->interval_ns) == y)
        continue;

      flame_painter_fill (chart->painter, FLAME_INK_DIM_TEXT,
                          flame_rect (all[first].x, y, all[i].x + all[i].width - all[first].x, 1));
      first = i + 1;
    }

  label_level (chart, all[0].time->interval_ns, FLAME_INK_TEXT);
  if (get_y (chart, (double) all[0].time->interval_ns) - chart->top >=
      flame_canvas_get_row_height (chart->canvas))
    label_level (chart, chart->scale_ns, FLAME_INK_DIM_TEXT);
}

/* Behind the bars, and a little wider, so that it hides none of them. */
static void
draw_selection (const Chart *chart, guint index)
{
  FlameRange place = flame_frames_get_place (index, index);
  graphene_rect_t rect = flame_box_place (chart->viewport, place, 0,
                                          gtk_widget_get_height (GTK_WIDGET (chart->canvas)));

  if (!flame_ranges_overlap (place, flame_viewport_get_range (chart->viewport)))
    return;

  graphene_rect_inset (&rect, MIN (0, floorf (rect.size.width / 2) - MARGIN), 0);
  flame_painter_fill (chart->painter, FLAME_INK_ACCENT_WASH, rect);
  flame_painter_outline (chart->painter, FLAME_INK_DIM_TEXT, rect, 1);
}

void
flame_draw_frames (FlameCanvas *canvas, FlameDigest *digest, FlameRange range, guint selected)
{
  const FlameViewport *viewport = flame_canvas_get_viewport (canvas);
  g_autoptr (GArray) bars = flame_layout_frames (digest->lanes->frame_times, viewport);
  Chart chart = {
    .canvas = canvas,
    .painter = flame_canvas_get_painter (canvas),
    .viewport = viewport,
    .top = flame_canvas_get_header_height (canvas) + 2 * MARGIN,
    .bottom = gtk_widget_get_height (GTK_WIDGET (canvas)) - LATE_MARK_HEIGHT - MARGIN,
    .scale_ns = flame_frame_bars_get_scale (bars),
  };

  if (bars->len == 0 || chart.bottom <= chart.top)
    return;

  draw_selection (&chart, selected);
  flame_painter_fill (chart.painter, FLAME_INK_LINE, flame_rect (0, chart.top, viewport->width, 1));
  for (guint i = 0; i < bars->len; i++)
    {
      const FlameFrameBar *bar = &g_array_index (bars, FlameFrameBar, i);

      draw_bar (&chart, bar,
                !flame_range_touches (&range, bar->time->range.start_ns, bar->time->range.end_ns));
    }

  draw_intervals (&chart, bars);
}

/* Returns where the next one goes. */
static float
draw_swatch (FlameCanvas *canvas, float x, FlameInk ink, const char *name)
{
  FlamePainter *painter = flame_canvas_get_painter (canvas);
  float height = flame_canvas_get_row_height (canvas);
  float room = flame_canvas_get_viewport (canvas)->width - x - SWATCH_SIZE - MARGIN / 2.0f;

  flame_painter_fill (
      painter, ink, flame_rect (x, floorf ((height - SWATCH_SIZE) / 2), SWATCH_SIZE, SWATCH_SIZE));
  x += SWATCH_SIZE + MARGIN / 2.0f;
  return x + 1.5f * MARGIN +
         flame_painter_write (painter, FLAME_INK_DIM_TEXT, flame_rect (x, 0, room, height), name);
}

void
flame_draw_frames_header (FlameCanvas *canvas, FlameDigest *digest)
{
  FlamePainter *painter = flame_canvas_get_painter (canvas);
  const FlameViewport *viewport = flame_canvas_get_viewport (canvas);
  GArray *times = digest->lanes->frame_times;
  float height = flame_canvas_get_row_height (canvas);
  float gutter = flame_canvas_get_gutter (canvas);
  double spacing = TICK_SPACING_ROWS * height;
  guint step = (flame_viewport_get_duration (viewport, spacing) - 1) / FLAME_FRAME_PITCH + 1;
  float x = draw_swatch (canvas, MARGIN - gutter, FLAME_INK_BAD, _ ("late"));

  for (FlamePhase phase = 0; phase < FLAME_N_PHASES; phase++)
    x = draw_swatch (canvas, x, FLAME_INK_PHASES + phase, _ (flame_phase_get_name (phase)));

  for (int row = 1; row <= 2; row++)
    flame_painter_fill (painter, FLAME_INK_LINE,
                        flame_rect (-gutter, row * height - 1, gutter + viewport->width, 1));

  for (guint i = flame_frames_get_index (times, viewport, 0) / step * step; i < times->len;
       i += step)
    {
      g_autofree char *label =
          flame_format_duration (g_array_index (times, FlameFrameTime, i).range.start_ns);

      x = round (flame_viewport_get_x (viewport, flame_frames_get_place (i, i).start_ns));
      if (x + spacing / 2 > viewport->width)
        break;
      if (x < 0)
        continue;

      flame_painter_fill (painter, FLAME_INK_LINE, flame_rect (x, height, 1, height - 1));
      flame_painter_write (painter, FLAME_INK_DIM_TEXT,
                           flame_rect (x + 4, height, viewport->width - x - 4, height - 1), label);
    }
}
