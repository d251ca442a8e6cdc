/* The base of the views that draw rows of boxes: their scrolling, tooltips and accessibility. */

#include "gtk-viewer/canvas/flame-canvas.h"

#include <math.h>

#include "gtk-viewer/canvas/flame-compat.h"

#define MIN_ROWS 3
#define NATURAL_ROWS 10

typedef struct
{
  FlameCanvasShape shape;
  FlameViewport viewport;
  FlamePainter *painter;
  GArray *boxes;

  int scroll;         /* how much of the first rows is out of sight, in pixels */
  guint revealed_row; /* kept in sight until the user scrolls; or FLAME_NO_ROW */
  GtkAdjustment *adjustment;
  GtkWidget *scrollbar;
} FlameCanvasPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (FlameCanvas, flame_canvas, FLAME_TYPE_VIEW)

FlameViewport *
flame_canvas_get_viewport (gpointer self)
{
  FlameCanvasPrivate *priv = flame_canvas_get_instance_private (self);

  return &priv->viewport;
}

FlamePainter *
flame_canvas_get_painter (gpointer self)
{
  FlameCanvasPrivate *priv = flame_canvas_get_instance_private (self);

  return priv->painter;
}

GArray *
flame_canvas_borrow_boxes (gpointer self)
{
  FlameCanvasPrivate *priv = flame_canvas_get_instance_private (self);

  return g_array_set_size (priv->boxes, 0);
}

int
flame_canvas_get_row_height (gpointer self)
{
  return flame_painter_get_row_height (flame_canvas_get_painter (self));
}

int
flame_canvas_get_gutter (gpointer self)
{
  FlameCanvasPrivate *priv = flame_canvas_get_instance_private (self);

  return priv->shape.gutter_rows * flame_canvas_get_row_height (self);
}

int
flame_canvas_get_header_height (gpointer self)
{
  FlameCanvasPrivate *priv = flame_canvas_get_instance_private (self);

  return priv->shape.n_header_rows * flame_canvas_get_row_height (self);
}

static int
get_page_height (FlameCanvas *self)
{
  return MAX (0, gtk_widget_get_height (GTK_WIDGET (self)) - flame_canvas_get_header_height (self));
}

static int
get_max_scroll (FlameCanvas *self)
{
  FlameCanvasPrivate *priv = flame_canvas_get_instance_private (self);
  gint64 height = (gint64) priv->shape.n_rows * flame_canvas_get_row_height (self);

  return CLAMP (height - get_page_height (self), 0, G_MAXINT / 2);
}

FlameBand
flame_canvas_get_band (gpointer self, guint row, guint n_rows)
{
  FlameCanvasPrivate *priv = flame_canvas_get_instance_private (self);
  int row_height = flame_canvas_get_row_height (self);
  double offset = (double) row * row_height - priv->scroll;
  int height = n_rows * row_height;

  if (priv->shape.upside_down)
    offset = get_page_height (self) - offset - height;

  return (FlameBand){ &priv->viewport, flame_canvas_get_header_height (self) + offset + 1,
                      height - 1 };
}

guint
flame_canvas_get_row_at (gpointer self, double y)
{
  FlameCanvasPrivate *priv = flame_canvas_get_instance_private (self);
  double offset = y - flame_canvas_get_header_height (self);
  double row;

  if (offset < 0)
    return FLAME_NO_ROW;
  if (priv->shape.upside_down)
    offset = get_page_height (self) - offset;

  row = floor ((offset + priv->scroll) / flame_canvas_get_row_height (self));
  return row >= 0 && row < priv->shape.n_rows ? (guint) row : FLAME_NO_ROW;
}

void
flame_canvas_get_visible_rows (gpointer self, guint *first, guint *end)
{
  FlameCanvasPrivate *priv = flame_canvas_get_instance_private (self);
  int row_height = flame_canvas_get_row_height (self);

  *first = priv->scroll / row_height;
  *end = MIN (priv->shape.n_rows, (guint) (priv->scroll + get_page_height (self)) / row_height + 1);
}

static void
on_scrolled (FlameCanvas *self)
{
  FlameCanvasPrivate *priv = flame_canvas_get_instance_private (self);
  int value = (int) gtk_adjustment_get_value (priv->adjustment);
  int scroll = priv->shape.upside_down ? get_max_scroll (self) - value : value;

  if (scroll != priv->scroll)
    priv->revealed_row = FLAME_NO_ROW;
  priv->scroll = scroll;
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
set_scroll (FlameCanvas *self, double scroll)
{
  FlameCanvasPrivate *priv = flame_canvas_get_instance_private (self);
  int row_height = flame_canvas_get_row_height (self);
  int most = get_max_scroll (self);
  int page = get_page_height (self);

  /* With a row to spare on each side. */
  if (priv->revealed_row != FLAME_NO_ROW)
    scroll = MIN (MAX (scroll, (priv->revealed_row + 2.0) * row_height - page),
                  (priv->revealed_row - 1.0) * row_height);

  priv->scroll = (int) round (CLAMP (scroll, 0, most));
  gtk_adjustment_configure (priv->adjustment,
                            priv->shape.upside_down ? most - priv->scroll : priv->scroll, 0,
                            most + page, row_height, page, page);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

void
flame_canvas_scroll (gpointer self, double dx, double dy)
{
  FlameCanvasPrivate *priv = flame_canvas_get_instance_private (self);

  flame_viewport_pan (&priv->viewport, dx);
  priv->revealed_row = FLAME_NO_ROW;
  set_scroll (self, priv->scroll + (priv->shape.upside_down ? -dy : dy));
}

void
flame_canvas_reveal (gpointer self, FlameRange range, guint row)
{
  FlameCanvasPrivate *priv = flame_canvas_get_instance_private (self);

  flame_viewport_reveal (&priv->viewport, range);
  priv->revealed_row = row;
  set_scroll (self, priv->scroll);
}

static void
update_accessible (FlameCanvas *self, FlameDigest *digest, gboolean announce)
{
  FlameCanvasPrivate *priv = flame_canvas_get_instance_private (self);
  g_auto (FlameText) text = { NULL };
  g_autofree char *label = NULL;

  if (digest != NULL)
    FLAME_CANVAS_GET_CLASS (self)->describe_selection (self, digest, &text);

  label = text.title != NULL
              ? g_strdup_printf ("%s: %s, %s", priv->shape.title, text.title, text.summary)
              : g_strdup (priv->shape.title);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL, label,
                                  GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                  text.body != NULL ? text.body->str : "", -1);
  if (announce && gtk_widget_is_focus (GTK_WIDGET (self)))
    flame_compat_announce (GTK_WIDGET (self), label);
}

void
flame_canvas_set_shape (FlameCanvas *self, const FlameCanvasShape *shape)
{
  FlameCanvasPrivate *priv = flame_canvas_get_instance_private (self);

  priv->shape = *shape;
  update_accessible (self, flame_view_get_digest (self), FALSE);
  gtk_widget_queue_allocate (GTK_WIDGET (self));
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
flame_canvas_update_selection (FlameView *view, FlameDigest *digest)
{
  update_accessible (FLAME_CANVAS (view), digest, TRUE);
  gtk_widget_queue_draw (GTK_WIDGET (view));
}

static void
flame_canvas_zoom (FlameView *view, double factor)
{
  FlameViewport *viewport = flame_canvas_get_viewport (view);

  if (factor == FLAME_ZOOM_RESET)
    flame_viewport_reset (viewport);
  else
    flame_viewport_zoom (viewport, factor, viewport->width / 2);

  gtk_widget_queue_draw (GTK_WIDGET (view));
}

static gboolean
flame_canvas_is_zoomed (FlameView *view)
{
  return !flame_viewport_shows_all (flame_canvas_get_viewport (view));
}

static void
flame_canvas_measure (GtkWidget *widget,
                      GtkOrientation orientation,
                      int for_size,
                      int *minimum,
                      int *natural,
                      int *minimum_baseline,
                      int *natural_baseline)
{
  int row_height = flame_canvas_get_row_height (widget);

  *minimum = (orientation == GTK_ORIENTATION_VERTICAL ? MIN_ROWS : NATURAL_ROWS) * row_height;
  *natural = NATURAL_ROWS * row_height;
}

static void
flame_canvas_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  FLAME_PROFILER_SCOPE ();
  FlameCanvas *self = FLAME_CANVAS (widget);
  FlameCanvasPrivate *priv = flame_canvas_get_instance_private (self);
  int page = get_page_height (self);
  GtkRequisition least;

  priv->viewport.width = MAX (1, width - flame_canvas_get_gutter (self));
  set_scroll (self, priv->scroll);

  gtk_widget_get_preferred_size (priv->scrollbar, &least, NULL);
  gtk_widget_set_child_visible (priv->scrollbar, get_max_scroll (self) > 0 && page >= least.height);
  gtk_widget_size_allocate (
      priv->scrollbar,
      &(GtkAllocation){ width - least.width, height - page, least.width, MAX (page, least.height) },
      -1);
}

static void
flame_canvas_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  FLAME_PROFILER_SCOPE ();
  FlameCanvas *self = FLAME_CANVAS (widget);
  FlameCanvasPrivate *priv = flame_canvas_get_instance_private (self);
  FlameCanvasClass *klass = FLAME_CANVAS_GET_CLASS (self);
  FlameDigest *digest = flame_view_get_digest (self);
  int gutter = flame_canvas_get_gutter (self);

  if (digest == NULL)
    return;

  flame_painter_begin (priv->painter, snapshot);
  gtk_snapshot_save (snapshot);
  gtk_snapshot_translate (snapshot, &GRAPHENE_POINT_INIT (gutter, 0));

  gtk_snapshot_push_clip (
      snapshot, &GRAPHENE_RECT_INIT (-gutter, flame_canvas_get_header_height (self),
                                     gtk_widget_get_width (widget), get_page_height (self)));
  klass->draw_rows (self, digest, snapshot);
  gtk_snapshot_pop (snapshot);

  if (klass->draw_header != NULL)
    klass->draw_header (self, digest, snapshot);

  gtk_snapshot_restore (snapshot);
  gtk_widget_snapshot_child (widget, priv->scrollbar, snapshot);
}

static gboolean
flame_canvas_query_tooltip (GtkWidget *widget, int x, int y, gboolean by_key, GtkTooltip *tooltip)
{
  FLAME_PROFILER_SCOPE ();
  FlameCanvas *self = FLAME_CANVAS (widget);
  FlameDigest *digest = flame_view_get_digest (self);
  g_auto (FlameText) text = { NULL };
  g_autofree char *markup = NULL;

  if (digest == NULL)
    return FALSE;

  FLAME_CANVAS_GET_CLASS (self)->describe (self, digest, x - flame_canvas_get_gutter (self),
                                           flame_canvas_get_row_at (self, y), &text);
  if (text.title == NULL)
    return FALSE;

  markup = flame_text_to_markup (&text);
  gtk_tooltip_set_markup (tooltip, markup);

  /* Next to the pointer, and not below the whole widget. */
  gtk_tooltip_set_tip_area (tooltip, &(GdkRectangle){ x - 12, y - 10, 24, 20 });
  return TRUE;
}

static void
flame_canvas_finalize (GObject *object)
{
  FlameCanvasPrivate *priv = flame_canvas_get_instance_private (FLAME_CANVAS (object));

  flame_painter_free (priv->painter);
  g_array_unref (priv->boxes);

  G_OBJECT_CLASS (flame_canvas_parent_class)->finalize (object);
}

static void
flame_canvas_class_init (FlameCanvasClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  FlameViewClass *view_class = FLAME_VIEW_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = flame_canvas_finalize;
  widget_class->measure = flame_canvas_measure;
  widget_class->size_allocate = flame_canvas_size_allocate;
  widget_class->snapshot = flame_canvas_snapshot;
  widget_class->query_tooltip = flame_canvas_query_tooltip;
  view_class->update_selection = flame_canvas_update_selection;
  view_class->zoom = flame_canvas_zoom;
  view_class->is_zoomed = flame_canvas_is_zoomed;

  gtk_widget_class_set_css_name (widget_class, "flamecanvas");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_GROUP);
}

static void
flame_canvas_init (FlameCanvas *self)
{
  FlameCanvasPrivate *priv = flame_canvas_get_instance_private (self);
  GtkWidget *widget = GTK_WIDGET (self);

  priv->revealed_row = FLAME_NO_ROW;
  priv->painter = flame_painter_new (widget);
  priv->boxes = g_array_new (FALSE, FALSE, sizeof (FlameBox));
  flame_viewport_init (&priv->viewport, (FlameRange){ 0 }, 1);

  priv->adjustment = gtk_adjustment_new (0, 0, 0, 0, 0, 0);
  priv->scrollbar = gtk_scrollbar_new (GTK_ORIENTATION_VERTICAL, priv->adjustment);
  gtk_widget_add_css_class (priv->scrollbar, "overlay-indicator");
  gtk_widget_set_parent (priv->scrollbar, widget);
  g_signal_connect_swapped (priv->adjustment, "value-changed", G_CALLBACK (on_scrolled), self);

  gtk_widget_add_css_class (widget, "view");
  gtk_widget_set_overflow (widget, GTK_OVERFLOW_HIDDEN);
  gtk_widget_set_focusable (widget, TRUE);
  gtk_widget_set_has_tooltip (widget, TRUE);
  gtk_widget_set_vexpand (widget, TRUE);
}
