/* The Timeline tab: what it selects and reveals. flame-timeline-draw.c draws it. */

#include "gtk-viewer/canvas/flame-canvas-input.h"
#include "gtk-viewer/views/flame-timeline-draw.h"
#include "gtk-viewer/views/flame-views.h"

#define HEADER_ROWS 2
#define GUTTER_ROWS 4

struct _FlameTimeline
{
  FlameCanvas parent_instance;

  FlameRange dragged; /* on the ruler; empty at other times */
  FlameRange known;   /* the range that was chosen here, or that it has been zoomed to */

  GskRenderNode *overview;
  double overview_width;
  GdkRGBA overview_ink;
};

G_DEFINE_FINAL_TYPE (FlameTimeline, flame_timeline, FLAME_TYPE_CANVAS)

static FlameSpot
get_selection (gpointer self)
{
  return flame_document_get_spot (flame_view_get_document (self));
}

static const FlameRange *
get_range (FlameTimeline *self)
{
  if (self->dragged.end_ns > self->dragged.start_ns)
    return &self->dragged;
  return flame_query_get_range (flame_document_get_query (flame_view_get_document (self)));
}

static void
forget_overview (FlameTimeline *self)
{
  g_clear_pointer (&self->overview, gsk_render_node_unref);
  self->overview_width = 0;
}

static void
set_range (FlameTimeline *self, FlameRange range)
{
  self->known = range;
  flame_document_set_range (flame_view_get_document (self),
                            range.end_ns > range.start_ns ? &range : NULL);
}

/* A range that was chosen in another view narrows this one. */
static void
follow_range (FlameTimeline *self)
{
  FlameRange range = flame_document_get_query (flame_view_get_document (self))->range;

  if (range.end_ns > range.start_ns && !flame_ranges_are_equal (range, self->known))
    flame_viewport_fit (flame_canvas_get_viewport (self), range);
  self->known = range;
}

static void
flame_timeline_update (FlameView *view, FlameDigest *digest, gboolean is_new)
{
  FlameViewport *viewport = flame_canvas_get_viewport (view);
  FlameCanvasShape shape = { .title = _ ("Timeline"), .n_header_rows = HEADER_ROWS };

  if (digest != NULL)
    {
      flame_viewport_set_extent (viewport, digest->lanes->extent);
      shape.n_rows = digest->lanes->n_rows;
      for (guint i = 0; i < digest->profile->n_threads; i++)
        if (digest->profile->threads[i]->n_tracks > 0 ||
            digest->profile->threads[i]->n_stalls > 0 ||
            digest->profile->threads[i]->n_sample_totals > 0 ||
            flame_startup_is_slow (digest->profile, digest->profile->threads[i]))
          shape.gutter_rows = GUTTER_ROWS;
    }

  forget_overview (FLAME_TIMELINE (view));
  flame_canvas_set_shape (FLAME_CANVAS (view), &shape);
  if (is_new)
    {
      flame_viewport_reset (viewport);
      flame_canvas_reveal (view, viewport->extent, 0);
    }

  follow_range (FLAME_TIMELINE (view));
}

static void
flame_timeline_explain (FlameView *view, FlameDigest *digest, FlameExcuse *excuse)
{
  g_autofree char *limit = flame_format_duration (digest->profile->info.min_duration_ns);
  g_autofree char *title = g_strdup_printf (_ ("Nothing Longer Than %s"), limit);

  if (digest->lanes->n_lanes > 0)
    return;

  *excuse = (FlameExcuse){ FLAME_INFO_ICON,
                           _ ("No Times in This Profile"),
                           _ ("It says where the time went, but not when. The graph and the table "
                              "have all of it."),
                           _ ("Show the Graph"),
                           "view.page",
                           "graph" };

  if (digest->profile->info.min_duration_ns > 0)
    {
      excuse->title = g_intern_string (title);
      excuse->description = _ ("The graph and the table count every scope. Set "
                               "FLAME_PROFILER_MIN_DURATION to see shorter ones here.");
    }
}

static void
flame_timeline_draw_rows (FlameCanvas *canvas, FlameDigest *digest, GtkSnapshot *snapshot)
{
  flame_draw_lanes (canvas, digest, get_range (FLAME_TIMELINE (canvas)));
}

static void
flame_timeline_draw_header (FlameCanvas *canvas, FlameDigest *digest, GtkSnapshot *snapshot)
{
  FlameTimeline *self = FLAME_TIMELINE (canvas);
  FlamePainter *painter = flame_canvas_get_painter (canvas);
  const GdkRGBA *ink = flame_painter_get_ink (painter, FLAME_INK_TEXT);
  double width = flame_canvas_get_viewport (canvas)->width;

  if (self->overview_width != width || !gdk_rgba_equal (&self->overview_ink, ink))
    {
      GtkSnapshot *cache = gtk_snapshot_new ();

      forget_overview (self);
      flame_painter_begin (painter, cache);
      flame_draw_overview (canvas, digest);
      self->overview = gtk_snapshot_free_to_node (cache);
      self->overview_width = width;
      self->overview_ink = *ink;
      flame_painter_begin (painter, snapshot);
    }

  if (self->overview != NULL)
    gtk_snapshot_append_node (snapshot, self->overview);
  flame_draw_ruler (canvas, get_range (self));
}

static FlameSpot
find_spot (FlameCanvas *canvas, FlameDigest *digest, double x, guint row)
{
  guint index = flame_lanes_find_row (digest->lanes, row);
  FlameSpot spot = { NULL };

  if (index < digest->lanes->n_lanes && x >= 0)
    {
      spot.lane = &digest->lanes->lanes[index];
      spot.event = flame_lane_pick (spot.lane, flame_canvas_get_viewport (canvas), x);
    }

  return spot;
}

static void
flame_timeline_describe (FlameCanvas *canvas,
                         FlameDigest *digest,
                         double x,
                         guint row,
                         FlameText *text)
{
  FlameSpot spot = find_spot (canvas, digest, x, row);
  gint64 time_ns = flame_viewport_get_time (flame_canvas_get_viewport (canvas), x);
  FlameGap gap;

  if (spot.event != NULL)
    flame_describe_spot (digest, spot, text);
  else if (spot.lane != NULL && spot.lane->id.kind == FLAME_LANE_SCOPES &&
           flame_lane_find_gap (digest->lanes, spot.lane, time_ns, &gap))
    flame_describe_gap (digest, spot.lane, &gap, text);
}

static void
flame_timeline_describe_selection (FlameCanvas *canvas, FlameDigest *digest, FlameText *text)
{
  flame_describe_spot (digest, get_selection (canvas), text);
}

static void
flame_timeline_pick (FlameCanvas *canvas, FlameDigest *digest, double x, guint row)
{
  flame_document_select_spot (flame_view_get_document (canvas), find_spot (canvas, digest, x, row));
}

static void
go_to (gpointer self, FlameSpot spot)
{
  if (spot.event == NULL)
    return;

  flame_document_select_spot (flame_view_get_document (self), spot);
  flame_canvas_reveal (self, flame_event_get_range (spot.event), spot.lane->top);
}

static void
flame_timeline_move (FlameCanvas *canvas, FlameDigest *digest, FlameMove move)
{
  go_to (canvas, flame_lanes_move (digest->lanes, get_selection (canvas), move,
                                   flame_viewport_get_range (flame_canvas_get_viewport (canvas))));
}

static void
flame_timeline_step_match (FlameView *view, FlameDigest *digest, gboolean forward)
{
  go_to (view, flame_matches_step_timeline (digest->matches, get_selection (view), forward));
}

void
flame_timeline_reveal (FlameTimeline *self)
{
  FlameViewport *viewport = flame_canvas_get_viewport (self);
  FlameSpot spot = get_selection (self);

  flame_view_sync (FLAME_VIEW (self));
  if (spot.event != NULL)
    {
      flame_viewport_fit (viewport, flame_event_get_range (spot.event));
      flame_canvas_reveal (self, flame_event_get_range (spot.event), spot.lane->top);
    }
  else if (get_range (self) != NULL)
    flame_viewport_fit (viewport, *get_range (self));

  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
flame_timeline_fit (FlameCanvas *canvas, FlameDigest *digest)
{
  flame_timeline_reveal (FLAME_TIMELINE (canvas));
}

static void
flame_timeline_drag_header (FlameCanvas *canvas, graphene_point_t start, double x, gboolean is_done)
{
  FlameTimeline *self = FLAME_TIMELINE (canvas);
  FlameViewport *viewport = flame_canvas_get_viewport (canvas);

  gtk_widget_queue_draw (GTK_WIDGET (canvas));
  if (start.y < flame_canvas_get_row_height (canvas))
    {
      FlameRange all = viewport->extent;
      double middle_ns = all.start_ns + (all.end_ns - all.start_ns) * (x / viewport->width);

      flame_viewport_show (viewport, middle_ns - viewport->span_ns / 2, viewport->span_ns);
      return;
    }

  self->dragged = (FlameRange){ flame_viewport_get_time (viewport, MIN (start.x, x)),
                                flame_viewport_get_time (viewport, MAX (start.x, x)) };
  if (is_done)
    {
      set_range (self, self->dragged);
      self->dragged = (FlameRange){ 0 };
    }
}

/* The keyboard's way to drag on the ruler. */
static gboolean
select_range (GtkWidget *widget, GVariant *args, gpointer user_data)
{
  FLAME_PROFILER_SCOPE ();
  FlameSpot spot = get_selection (widget);
  FlameRange range = spot.event != NULL && flame_event_get_duration (spot.event) > 0
                         ? flame_event_get_range (spot.event)
                         : flame_viewport_get_range (flame_canvas_get_viewport (widget));

  set_range (FLAME_TIMELINE (widget), range);
  return TRUE;
}

static void
flame_timeline_finalize (GObject *object)
{
  forget_overview (FLAME_TIMELINE (object));

  G_OBJECT_CLASS (flame_timeline_parent_class)->finalize (object);
}

static void
flame_timeline_class_init (FlameTimelineClass *klass)
{
  FlameViewClass *view_class = FLAME_VIEW_CLASS (klass);
  FlameCanvasClass *canvas_class = FLAME_CANVAS_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = flame_timeline_finalize;
  view_class->update = flame_timeline_update;
  view_class->step_match = flame_timeline_step_match;
  view_class->explain = flame_timeline_explain;
  canvas_class->draw_rows = flame_timeline_draw_rows;
  canvas_class->draw_header = flame_timeline_draw_header;
  canvas_class->describe = flame_timeline_describe;
  canvas_class->describe_selection = flame_timeline_describe_selection;
  canvas_class->pick = flame_timeline_pick;
  canvas_class->move = flame_timeline_move;
  canvas_class->fit = flame_timeline_fit;
  canvas_class->drag_header = flame_timeline_drag_header;

  gtk_widget_class_add_binding (GTK_WIDGET_CLASS (klass), GDK_KEY_r, 0, select_range, NULL);
}

static void
flame_timeline_init (FlameTimeline *self)
{
  flame_canvas_add_input (FLAME_CANVAS (self));
}
