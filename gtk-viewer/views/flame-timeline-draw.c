/* Draws the timeline's overview, ruler and lanes. */

#include "gtk-viewer/views/flame-timeline-draw.h"

#include "gtk-viewer/layout/flame-density.h"

#define MARGIN 6
#define MIN_PALE_WIDTH 30 /* a narrower run of samples would be hard to see */
#define TICK_SPACING_ROWS 4.5
#define OVERVIEW_DEPTH 4
#define OVERVIEW_MAX_LANES 32

typedef struct
{
  FlameCanvas *canvas;
  FlamePainter *painter;
  FlameDigest *digest;
  const FlameViewport *viewport;
  float gutter;
} Scene;

static Scene
get_scene (FlameCanvas *canvas, FlameDigest *digest)
{
  return (Scene){ canvas, flame_canvas_get_painter (canvas), digest,
                  flame_canvas_get_viewport (canvas), flame_canvas_get_gutter (canvas) };
}

static FlameViewport
get_whole (const FlameViewport *viewport)
{
  FlameViewport whole = *viewport;

  flame_viewport_reset (&whole);
  return whole;
}

static gboolean
is_visible (const FlameViewport *viewport, FlameRange range)
{
  return flame_viewport_get_x (viewport, range.end_ns) >= 0 &&
         flame_viewport_get_x (viewport, range.start_ns) <= viewport->width;
}

static GArray *
lay_out (const Scene *scene, const FlameLane *lane, const FlameSeries *events, FlameBand band)
{
  GArray *boxes = flame_canvas_borrow_boxes (scene->canvas);

  flame_layout_events (scene->digest->lanes, lane, events, &band, boxes);
  return boxes;
}

/* Stalls and marks must be seen, however short they are. */
static gboolean
shows_density (const FlameLane *lane)
{
  return lane->id.kind != FLAME_LANE_STALLS && !flame_lane_is_track (lane, FLAME_TRACK_MARKS);
}

/* Boxes that touch are filled as one, since a software renderer pays for each rectangle. */
static void
fill_boxes (const Scene *scene, GArray *boxes, FlameInk ink)
{
  graphene_rect_t run = flame_rect (0, 0, 0, 0);

  for (guint i = 0; i < boxes->len; i++)
    {
      const graphene_rect_t *rect = &g_array_index (boxes, FlameBox, i).rect;

      if (run.size.width > 0 && rect->size.height == run.size.height &&
          rect->origin.x >= run.origin.x && rect->origin.x <= run.origin.x + run.size.width)
        graphene_rect_union (&run, rect, &run);
      else
        {
          flame_painter_fill (scene->painter, ink, run);
          run = *rect;
        }
    }

  flame_painter_fill (scene->painter, ink, run);
}

/* Marks the subject's occurrences along the top of the overview. */
static void
draw_occurrences (const Scene *scene, const FlameViewport *whole)
{
  const GArray *spots = scene->digest->subject->spots;
  float end = 0;

  for (guint i = 0; i < spots->len; i++)
    {
      graphene_rect_t rect = flame_box_place (
          whole, flame_event_get_range (g_array_index (spots, FlameSpot, i).event), 0, MARGIN);

      if (rect.origin.x + rect.size.width > end)
        flame_painter_fill (scene->painter, FLAME_INK_TEXT, rect);
      end = rect.origin.x + rect.size.width;
    }
}

void
flame_draw_overview (FlameCanvas *canvas, FlameDigest *digest)
{
  Scene scene = get_scene (canvas, digest);
  FlameViewport whole = get_whole (scene.viewport);
  int height = flame_canvas_get_row_height (canvas);
  int step = (height - 2) / OVERVIEW_DEPTH;
  guint n_drawn = 0;

  for (guint i = 0; i < digest->lanes->n_lanes && n_drawn < OVERVIEW_MAX_LANES; i++)
    {
      const FlameLane *lane = &digest->lanes->lanes[i];
      FlameBand band = { &whole, 0, height };
      FlameInk ink = FLAME_INK_BAD_WASH;
      GArray *boxes;

      if ((lane->id.kind == FLAME_LANE_SCOPES && lane->id.index < OVERVIEW_DEPTH) ||
          lane->id.kind == FLAME_LANE_SAMPLES)
        {
          band = (FlameBand){ &whole, height - (int) (lane->id.index + 1) * step, step };
          ink = FLAME_INK_FAINT;
        }
      else if (lane->id.kind != FLAME_LANE_STALLS)
        continue;

      boxes = lay_out (&scene, lane, lane->events, band);
      if (shows_density (lane))
        flame_layout_density (lane->events, &band, boxes);
      fill_boxes (&scene, boxes, ink);
      n_drawn++;
    }

  if (digest->subject != NULL)
    draw_occurrences (&scene, &whole);
}

static void
draw_ticks (const Scene *scene, float y, float height, gboolean with_labels)
{
  const FlameViewport *viewport = scene->viewport;
  double spacing = TICK_SPACING_ROWS * flame_canvas_get_row_height (scene->canvas);
  gint64 step_ns = flame_viewport_get_tick_step (viewport, spacing);
  gint64 time_ns = flame_viewport_get_time (viewport, 0) / step_ns * step_ns;

  for (; flame_viewport_get_x (viewport, time_ns) < viewport->width; time_ns += step_ns)
    {
      double exact_x = flame_viewport_get_x (viewport, time_ns);
      int x = (int) (exact_x + 0.5);
      g_autofree char *label = NULL;

      if (exact_x < -0.5)
        continue;

      flame_painter_fill (scene->painter, with_labels ? FLAME_INK_LINE : FLAME_INK_WASH,
                          flame_rect (x, y, 1, height));
      if (!with_labels || x + spacing / 2 > viewport->width)
        continue;

      label = flame_viewport_format_tick (viewport, time_ns, step_ns);
      flame_painter_write (scene->painter, FLAME_INK_DIM_TEXT,
                           flame_rect (x + 4, y, viewport->width - x - 4, height), label);
    }
}

static void
draw_range (const Scene *scene, const FlameRange *range, FlameBand band)
{
  graphene_rect_t rect;

  if (range == NULL || !is_visible (band.viewport, *range))
    return;

  rect = flame_box_place (band.viewport, *range, band.y, band.height);
  flame_painter_fill (scene->painter, FLAME_INK_ACCENT_WASH, rect);
  flame_painter_fill (scene->painter, FLAME_INK_ACCENT,
                      flame_rect (rect.origin.x, band.y, 1, band.height));
  flame_painter_fill (scene->painter, FLAME_INK_ACCENT,
                      flame_rect (rect.origin.x + rect.size.width - 1, band.y, 1, band.height));
}

void
flame_draw_ruler (FlameCanvas *canvas, const FlameRange *range)
{
  Scene scene = get_scene (canvas, NULL);
  const FlameViewport *viewport = scene.viewport;
  FlameViewport whole = get_whole (viewport);
  int height = flame_canvas_get_row_height (canvas);

  for (int row = 1; row <= 2; row++)
    flame_painter_fill (
        scene.painter, FLAME_INK_LINE,
        flame_rect (-scene.gutter, row * height - 1, scene.gutter + viewport->width, 1));

  draw_ticks (&scene, height, height - 1, TRUE);
  draw_range (&scene, range, (FlameBand){ &whole, 0, height });
  draw_range (&scene, range, (FlameBand){ viewport, height, height });

  if (!flame_viewport_shows_all (viewport))
    flame_painter_outline (scene.painter, FLAME_INK_ACCENT,
                           flame_box_place (&whole, flame_viewport_get_range (viewport), 0, height),
                           2);
}

static void
draw_heading (const Scene *scene, const FlameLane *lane, FlameBand band)
{
  gboolean is_process = lane->id.kind == FLAME_LANE_PROCESS;
  g_autofree char *problem = is_process ? flame_process_describe_problem (lane->process) : NULL;
  graphene_rect_t rect =
      flame_rect (-scene->gutter, band.y, scene->gutter + scene->viewport->width, band.height);
  g_autofree char *title = flame_describe_lane (lane);
  g_autofree char *text = g_strjoin (" ", title, problem, NULL);

  if (problem != NULL)
    flame_painter_fill (scene->painter, FLAME_INK_BAD_WASH, rect);
  else
    flame_painter_fill (scene->painter, is_process ? FLAME_INK_LINE : FLAME_INK_WASH, rect);

  graphene_rect_inset (&rect, MARGIN, 0);
  flame_painter_write (scene->painter, FLAME_INK_TEXT, rect, text);
}

static void
draw_counter (const Scene *scene, const FlameLane *lane, FlameBand band)
{
  const char *name = scene->digest->profile->labels[flame_series_get (lane->events, 0)->id].name;
  GArray *boxes = flame_canvas_borrow_boxes (scene->canvas);
  g_autofree char *text = NULL;
  double lowest;
  double highest;

  flame_layout_counter (lane, &band, boxes, &lowest, &highest);
  for (guint i = 0; i < boxes->len; i++)
    {
      graphene_rect_t rect = g_array_index (boxes, FlameBox, i).rect;

      flame_painter_fill (scene->painter, FLAME_INK_ACCENT_WASH, rect);
      rect.size.height = 1;
      flame_painter_fill (scene->painter, FLAME_INK_ACCENT, rect);
    }

  /* Translators: a counter's name, and the values at the bottom and the top of its strip */
  text = g_strdup_printf (_ ("%s: %.6g to %.6g"), name, lowest, highest);
  flame_painter_write (scene->painter, FLAME_INK_TEXT,
                       flame_rect (4, band.y, band.viewport->width - 4,
                                   flame_canvas_get_row_height (scene->canvas) - 1),
                       text);
}

static const GdkRGBA *
get_color (const Scene *scene, const FlameLane *lane, const FlameBox *box, const char *name)
{
  FlameInk ink = FLAME_INK_NEUTRAL;

  for (FlamePhase phase = 0; phase < FLAME_N_PHASES; phase++)
    if (flame_lane_is_track (lane, FLAME_TRACK_PHASES) &&
        g_str_equal (name, flame_phase_get_name (phase)))
      return flame_painter_get_ink (scene->painter, FLAME_INK_PHASES + phase);

  if (lane->id.kind == FLAME_LANE_STALLS || (box->flags & FLAME_EVENT_LATE))
    ink = FLAME_INK_BAD;
  else if (flame_lane_is_track (lane, FLAME_TRACK_FRAMES))
    ink = FLAME_INK_GOOD;
  else if (!flame_lane_is_track (lane, FLAME_TRACK_LOOP))
    return flame_painter_get_name_color (scene->painter, name,
                                         box->name >= FLAME_FUNCTION &&
                                             box->rect.size.width >= MIN_PALE_WIDTH);

  return flame_painter_get_ink (scene->painter, ink);
}

static const char *
name_culprit (const Scene *scene, const FlameLane *lane, const FlameBox *box)
{
  const FlameCulprit *culprit = NULL;

  if (box->rect.size.width >= scene->gutter / 2)
    culprit = flame_digest_find_culprit (scene->digest,
                                         (FlameSpot){ lane, &(FlameEvent){ .id = box->id } });

  if (culprit != NULL && culprit->main.activity == FLAME_ACTIVITY_STOPPED)
    return _ ("stopped");
  if (culprit == NULL || culprit->main.path->len == 0)
    return lane->id.index == FLAME_STALL_LANE_STARTUP ? _ ("start-up") : _ ("stall");
  return scene->digest->profile->labels[flame_part_get_innermost (&culprit->main)].name;
}

static const char *
get_label (const Scene *scene, const FlameLane *lane, const FlameBox *box)
{
  if (box->kind == FLAME_BOX_GAP)
    return lane->id.index > 0 ? _ ("unaccounted") : NULL;
  if (lane->id.kind == FLAME_LANE_STALLS)
    return name_culprit (scene, lane, box);
  if (flame_lane_is_track (lane, FLAME_TRACK_LOOP))
    return _ ("busy");
  if (flame_lane_is_track (lane, FLAME_TRACK_FRAMES))
    return box->flags & FLAME_EVENT_LATE ? _ ("late") : _ ("frame");
  return flame_profile_get_name_label (scene->digest->profile, box->name)->name;
}

/* A flag on a pole, and the name as far as the next mark allows. */
static void
draw_mark (const Scene *scene, const FlameBox *box, float next_x, const char *name)
{
  graphene_rect_t rect = box->rect;

  flame_painter_fill (scene->painter, FLAME_INK_DIM_TEXT, rect);
  flame_painter_fill (scene->painter, FLAME_INK_DIM_TEXT,
                      flame_rect (rect.origin.x + rect.size.width, rect.origin.y, 4, 5));

  rect.origin.x += rect.size.width + MARGIN;
  rect.size.width = next_x - rect.origin.x - MARGIN;
  if (rect.size.width > 4 * MARGIN)
    flame_painter_write (scene->painter, FLAME_INK_TEXT, rect, name);
}

/* With @muted, draws in grey and leaves out the matches of the search, which are drawn later. */
static void
draw_boxes (const Scene *scene, const FlameLane *lane, GArray *boxes, gboolean muted)
{
  FlamePainter *painter = scene->painter;
  gboolean has_cpu_time =
      lane->id.kind == FLAME_LANE_SAMPLES ||
      (lane->id.kind == FLAME_LANE_SCOPES && flame_profile_knows_waiting (scene->digest->profile));

  for (guint i = 0; i < boxes->len; i++)
    {
      const FlameBox *box = &g_array_index (boxes, FlameBox, i);
      const char *label = get_label (scene, lane, box);

      if (muted && box->kind == FLAME_BOX_SINGLE &&
          flame_matches_has_name (scene->digest->matches, box->name))
        continue;

      if (flame_lane_is_track (lane, FLAME_TRACK_MARKS))
        draw_mark (scene, box, i + 1 < boxes->len ? box[1].rect.origin.x : scene->viewport->width,
                   label);
      else if (box->kind == FLAME_BOX_GAP)
        flame_painter_draw_gap (painter, box, label);
      else
        flame_painter_draw_box (painter, box,
                                muted ? flame_painter_get_ink (painter, FLAME_INK_MUTED)
                                      : get_color (scene, lane, box, label),
                                label);

      if (has_cpu_time)
        flame_painter_draw_waiting (painter, box);
    }
}

static void
draw_events (const Scene *scene, const FlameLane *lane, FlameBand band)
{
  FlameMatches *matches = scene->digest->matches;
  const FlameSeries *found = matches != NULL ? flame_matches_get_events (matches, lane) : NULL;
  GArray *boxes = lay_out (scene, lane, lane->events, band);

  if (lane->id.kind == FLAME_LANE_SCOPES)
    flame_layout_gaps (scene->digest->lanes, lane, &band, boxes);
  if (shows_density (lane))
    flame_layout_density (lane->events, &band, boxes);
  draw_boxes (scene, lane, boxes, matches != NULL);

  /* Laid out by themselves, so that one match among thousands in a pixel still shows. */
  if (found != NULL && flame_lane_is_track (lane, FLAME_TRACK_MARKS))
    fill_boxes (scene, lay_out (scene, lane, found, band), FLAME_INK_ACCENT);
  else if (found != NULL)
    draw_boxes (scene, lane, lay_out (scene, lane, found, band), FALSE);
}

static void
draw_lane (const Scene *scene, const FlameLane *lane)
{
  FlameBand band = flame_canvas_get_band (scene->canvas, lane->top, lane->n_rows);

  if (lane->events == NULL)
    {
      draw_heading (scene, lane, band);
      return;
    }

  if (scene->gutter > 0 && (lane->id.index == 0 || lane->id.kind == FLAME_LANE_STALLS))
    {
      g_autofree char *title = flame_describe_lane (lane);

      flame_painter_write (scene->painter, FLAME_INK_DIM_TEXT,
                           flame_rect (MARGIN - scene->gutter, band.y, scene->gutter - MARGIN - 2,
                                       flame_canvas_get_row_height (scene->canvas) - 1),
                           title);
    }

  if (flame_lane_is_track (lane, FLAME_TRACK_COUNTER))
    draw_counter (scene, lane, band);
  else
    draw_events (scene, lane, band);
}

static void
draw_selection (const Scene *scene)
{
  FlameSpot spot = flame_document_get_spot (flame_view_get_document (scene->canvas));
  FlameBand band;

  if (spot.event == NULL || !is_visible (scene->viewport, flame_event_get_range (spot.event)))
    return;

  band = flame_canvas_get_band (scene->canvas, spot.lane->top, spot.lane->n_rows);
  flame_painter_outline (
      scene->painter, FLAME_INK_TEXT,
      flame_box_place (scene->viewport, flame_event_get_range (spot.event), band.y, band.height),
      2);
}

void
flame_draw_lanes (FlameCanvas *canvas, FlameDigest *digest, const FlameRange *range)
{
  Scene scene = get_scene (canvas, digest);
  const FlameLanes *lanes = digest->lanes;
  int height = gtk_widget_get_height (GTK_WIDGET (canvas));
  guint first_row;
  guint end_row;

  draw_ticks (&scene, 0, height, FALSE);

  flame_canvas_get_visible_rows (canvas, &first_row, &end_row);
  for (guint i = flame_lanes_find_row (lanes, first_row);
       i < lanes->n_lanes && lanes->lanes[i].top < end_row; i++)
    draw_lane (&scene, &lanes->lanes[i]);

  draw_range (&scene, range, (FlameBand){ scene.viewport, 0, height });
  draw_selection (&scene);
}
