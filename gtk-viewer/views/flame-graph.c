/* The canvas of the Graph tab: all calls, merged by their path. */

#include "gtk-viewer/views/flame-graph.h"

#include "gtk-viewer/canvas/flame-canvas-input.h"
#include "libflame/analysis/flame-diff.h"

struct _FlameGraph
{
  FlameCanvas parent_instance;

  guint32 root;
  GArray *root_path; /* NULL for the whole tree */
  gboolean is_bottom_up;
  guint subject_serial;
  gboolean upside_down;
};

static guint root_changed_signal;

G_DEFINE_FINAL_TYPE (FlameGraph, flame_graph, FLAME_TYPE_CANVAS)

static guint32
get_selection (gpointer self)
{
  return flame_document_get_node (flame_view_get_document (self));
}

static void
update_shape (FlameGraph *self, FlameDigest *digest)
{
  FlameCanvasShape shape = {
    .title = _ ("Flame graph"),
    .n_rows = digest != NULL ? digest->graph->max_depth : 0,
    .upside_down = self->upside_down,
  };

  flame_canvas_set_shape (FLAME_CANVAS (self), &shape);
}

/* As totals grow, the viewport keeps its share of the root. */
static void
follow_root (FlameGraph *self, const FlameTree *tree)
{
  FlameViewport *viewport = flame_canvas_get_viewport (self);
  FlameViewport old = *viewport;
  double scale;

  flame_viewport_init (viewport, flame_node_get_range (&tree->nodes[self->root]), old.width);
  scale = viewport->span_ns / (double) (old.extent.end_ns - old.extent.start_ns);
  if (!flame_viewport_shows_all (&old))
    flame_viewport_show (viewport,
                         viewport->start_ns + (old.start_ns - (double) old.extent.start_ns) * scale,
                         old.span_ns * scale);
}

guint32
flame_graph_get_root (FlameGraph *self)
{
  return self->root;
}

void
flame_graph_set_root (FlameGraph *self, guint32 node)
{
  const FlameTree *tree = flame_view_get_digest (self)->graph;

  g_clear_pointer (&self->root_path, g_array_unref);
  self->root = node;
  self->root_path = node != 0 ? flame_tree_get_path (tree, node) : NULL;

  flame_viewport_reset (flame_canvas_get_viewport (self));
  follow_root (self, tree);
  gtk_widget_queue_draw (GTK_WIDGET (self));
  g_signal_emit (self, root_changed_signal, 0);
}

void
flame_graph_set_upside_down (FlameGraph *self, gboolean upside_down)
{
  self->upside_down = upside_down;
  update_shape (self, flame_view_get_digest (self));
}

static void
flame_graph_update (FlameView *view, FlameDigest *digest, gboolean is_new)
{
  FlameGraph *self = FLAME_GRAPH (view);

  update_shape (self, digest);
  self->root = 0;
  if (digest == NULL)
    return;

  if (self->root_path != NULL)
    self->root = flame_tree_find_path (digest->graph, self->root_path);

  if (is_new || self->is_bottom_up != digest->query.bottom_up ||
      self->subject_serial != digest->query.subject.serial || self->root == FLAME_NO_NODE)
    flame_graph_set_root (self, 0);
  else
    follow_root (self, digest->graph);

  if (self->subject_serial != digest->query.subject.serial && get_selection (self) != FLAME_NO_NODE)
    flame_canvas_reveal (self, flame_canvas_get_viewport (self)->extent,
                         digest->graph->nodes[get_selection (self)].depth - 1);

  self->is_bottom_up = digest->query.bottom_up;
  self->subject_serial = digest->query.subject.serial;
}

static void
flame_graph_zoom (FlameView *view, double factor)
{
  FlameGraph *self = FLAME_GRAPH (view);

  if (factor == FLAME_ZOOM_RESET)
    flame_graph_set_root (self, 0);
  else if (factor < 1 && flame_viewport_shows_all (flame_canvas_get_viewport (self)))
    flame_graph_set_root (self, flame_view_get_digest (self)->graph->nodes[self->root].parent);
  else
    FLAME_VIEW_CLASS (flame_graph_parent_class)->zoom (view, factor);
}

static const GdkRGBA *
get_color (FlamePainter *painter, FlameDigest *digest, const FlameBox *box)
{
  gint64 *baseline_ns = digest->baseline_totals_ns;

  if (digest->matches != NULL && !flame_matches_has_name (digest->matches, box->name))
    return flame_painter_get_ink (painter, FLAME_INK_MUTED);
  if (baseline_ns != NULL && box->name != 0)
    return flame_painter_get_change_color (
        painter, flame_change_get_strength (baseline_ns[box->id], box->duration_ns));
  return flame_painter_get_name_color (
      painter, flame_profile_get_name_label (digest->profile, box->name)->name,
      box->name >= FLAME_FUNCTION);
}

static void
draw_row (FlameCanvas *canvas, FlameDigest *digest, guint row)
{
  FlamePainter *painter = flame_canvas_get_painter (canvas);
  GArray *boxes = flame_canvas_borrow_boxes (canvas);
  FlameBand band = flame_canvas_get_band (canvas, row, 1);

  flame_layout_nodes (digest->graph, row + 1, &band, boxes);
  for (guint i = 0; i < boxes->len; i++)
    {
      const FlameBox *box = &g_array_index (boxes, FlameBox, i);

      flame_painter_draw_box (painter, box, get_color (painter, digest, box),
                              flame_profile_get_name_label (digest->profile, box->name)->name);
      if (flame_profile_knows_waiting (digest->graph->profile))
        flame_painter_draw_waiting (painter, box);
    }
}

static void
flame_graph_draw_rows (FlameCanvas *canvas, FlameDigest *digest, GtkSnapshot *snapshot)
{
  guint32 selected = get_selection (canvas);
  guint row;
  guint end;

  for (flame_canvas_get_visible_rows (canvas, &row, &end); row < end; row++)
    draw_row (canvas, digest, row);

  if (selected != FLAME_NO_NODE)
    {
      const FlameNode *node = &digest->graph->nodes[selected];
      FlameBand band = flame_canvas_get_band (canvas, node->depth - 1, 1);

      if (flame_ranges_overlap (flame_node_get_range (node),
                                flame_viewport_get_range (band.viewport)))
        flame_painter_outline (
            flame_canvas_get_painter (canvas), FLAME_INK_TEXT,
            flame_box_place (band.viewport, flame_node_get_range (node), band.y, band.height), 2);
    }
}

static guint32
find_node (FlameCanvas *canvas, FlameDigest *digest, double x, guint row)
{
  if (row == FLAME_NO_ROW)
    return FLAME_NO_NODE;
  return flame_tree_pick (digest->graph, row + 1,
                          flame_viewport_get_time (flame_canvas_get_viewport (canvas), x));
}

static void
flame_graph_describe (FlameCanvas *canvas,
                      FlameDigest *digest,
                      double x,
                      guint row,
                      FlameText *text)
{
  flame_describe_node (digest, find_node (canvas, digest, x, row), text);
}

static void
flame_graph_describe_selection (FlameCanvas *canvas, FlameDigest *digest, FlameText *text)
{
  flame_describe_node (digest, get_selection (canvas), text);
}

static void
flame_graph_pick (FlameCanvas *canvas, FlameDigest *digest, double x, guint row)
{
  flame_document_select_node (flame_view_get_document (canvas), find_node (canvas, digest, x, row));
}

static void
go_to (FlameGraph *self, FlameDigest *digest, guint32 index)
{
  const FlameNode *node;

  if (index == FLAME_NO_NODE)
    return;

  node = &digest->graph->nodes[index];
  if (!flame_ranges_overlap (flame_node_get_range (node), flame_canvas_get_viewport (self)->extent))
    flame_graph_set_root (self, 0);

  flame_document_select_node (flame_view_get_document (self), index);
  flame_canvas_reveal (self, flame_node_get_range (node), node->depth - 1);
}

static void
flame_graph_move (FlameCanvas *canvas, FlameDigest *digest, FlameMove move)
{
  go_to (FLAME_GRAPH (canvas), digest,
         flame_tree_move (digest->graph, get_selection (canvas), move));
}

static void
flame_graph_step_match (FlameView *view, FlameDigest *digest, gboolean forward)
{
  go_to (FLAME_GRAPH (view), digest,
         flame_matches_step_tree (digest->matches, digest->graph, get_selection (view), forward));
}

static void
flame_graph_fit (FlameCanvas *canvas, FlameDigest *digest)
{
  guint32 node = get_selection (canvas);

  flame_graph_set_root (FLAME_GRAPH (canvas), node != FLAME_NO_NODE ? node : 0);
}

static void
flame_graph_finalize (GObject *object)
{
  g_clear_pointer (&FLAME_GRAPH (object)->root_path, g_array_unref);

  G_OBJECT_CLASS (flame_graph_parent_class)->finalize (object);
}

static void
flame_graph_class_init (FlameGraphClass *klass)
{
  FlameViewClass *view_class = FLAME_VIEW_CLASS (klass);
  FlameCanvasClass *canvas_class = FLAME_CANVAS_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = flame_graph_finalize;
  view_class->update = flame_graph_update;
  view_class->zoom = flame_graph_zoom;
  view_class->step_match = flame_graph_step_match;
  canvas_class->draw_rows = flame_graph_draw_rows;
  canvas_class->describe = flame_graph_describe;
  canvas_class->describe_selection = flame_graph_describe_selection;
  canvas_class->pick = flame_graph_pick;
  canvas_class->move = flame_graph_move;
  canvas_class->fit = flame_graph_fit;

  root_changed_signal = g_signal_new ("root-changed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST,
                                      0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
flame_graph_init (FlameGraph *self)
{
  flame_canvas_add_input (FLAME_CANVAS (self));
}
