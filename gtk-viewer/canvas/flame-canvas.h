#pragma once

#include "gtk-viewer/canvas/flame-painter.h"
#include "gtk-viewer/canvas/flame-view.h"
#include "gtk-viewer/layout/flame-navigation.h"

/* Rows of boxes that can be zoomed, panned and walked through: what the timeline and the flame
 * graph have in common. Every x counts from the right edge of the gutter. */
#define FLAME_TYPE_CANVAS (flame_canvas_get_type ())
G_DECLARE_DERIVABLE_TYPE (FlameCanvas, flame_canvas, FLAME, CANVAS, FlameView)

#define FLAME_NO_ROW G_MAXUINT

/* These are called only while there is a digest. */
struct _FlameCanvasClass
{
  FlameViewClass parent_class;

  /* The rows are clipped to the area below the header. draw_header is optional. */
  void (*draw_rows) (FlameCanvas *self, FlameDigest *digest, GtkSnapshot *snapshot);
  void (*draw_header) (FlameCanvas *self, FlameDigest *digest, GtkSnapshot *snapshot);

  /* @row may be FLAME_NO_ROW. */
  void (*describe) (FlameCanvas *self, FlameDigest *digest, double x, guint row, FlameText *text);
  void (*pick) (FlameCanvas *self, FlameDigest *digest, double x, guint row);

  /* These describe the selection, move it, and zoom to it. */
  void (*describe_selection) (FlameCanvas *self, FlameDigest *digest, FlameText *text);
  void (*move) (FlameCanvas *self, FlameDigest *digest, FlameMove move);
  void (*fit) (FlameCanvas *self, FlameDigest *digest);

  /* The pointer was pressed in the header at @start, and is now at @x. */
  void (*drag_header) (FlameCanvas *self, graphene_point_t start, double x, gboolean is_done);
};

typedef struct
{
  const char *title; /* for screen readers */
  guint n_rows;
  guint n_header_rows;
  guint gutter_rows; /* a width, in row heights */
  gboolean upside_down;
} FlameCanvasShape;

void flame_canvas_set_shape (FlameCanvas *self, const FlameCanvasShape *shape);

/* After changing the viewport, call gtk_widget_queue_draw(). */
FlameViewport *flame_canvas_get_viewport (gpointer self);
FlamePainter *flame_canvas_get_painter (gpointer self);

int flame_canvas_get_row_height (gpointer self);
int flame_canvas_get_gutter (gpointer self);
int flame_canvas_get_header_height (gpointer self);

/* Where the boxes of @n_rows rows from @row on go. */
FlameBand flame_canvas_get_band (gpointer self, guint row, guint n_rows);
guint flame_canvas_get_row_at (gpointer self, double y);
void flame_canvas_get_visible_rows (gpointer self, guint *first, guint *end);

void flame_canvas_scroll (gpointer self, double dx, double dy);
void flame_canvas_reveal (gpointer self, FlameRange range, guint row);

/* An empty array for FlameBox, which the next call empties again. */
GArray *flame_canvas_borrow_boxes (gpointer self);
