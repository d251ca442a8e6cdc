#pragma once

#include "gtk-viewer/canvas/flame-widgets.h"
#include "gtk-viewer/document/flame-describe.h"
#include "gtk-viewer/document/flame-document.h"
#include "gtk-viewer/document/flame-tasks.h"
#include "libflame/analysis/flame-text.h"
#include "libflame/base/flame-units.h"

#define FLAME_INFO_ICON "dialog-information-symbolic"

/* Why there is nothing to see. The panel shows it in place of the view. Its texts are static
 * or interned. */
typedef struct
{
  const char *icon_name; /* NULL for the profiler's own picture */
  const char *title;
  const char *description;
  const char *button_label; /* may be NULL */
  const char *action_name;
  const char *action_target; /* may be NULL */
} FlameExcuse;

/* A widget that shows a document. While it is hidden it is told nothing, and catches up later. */
#define FLAME_TYPE_VIEW (flame_view_get_type ())
G_DECLARE_DERIVABLE_TYPE (FlameView, flame_view, FLAME, VIEW, GtkWidget)

#define FLAME_ZOOM_STEP 1.5
#define FLAME_ZOOM_RESET 0.0

/* All are optional. Only the first two are ever called with no digest. */
struct _FlameViewClass
{
  GtkWidgetClass parent_class;

  /* @is_new is TRUE if @digest is of another recording or file than the last one. */
  void (*update) (FlameView *self, FlameDigest *digest, gboolean is_new);
  void (*update_selection) (FlameView *self, FlameDigest *digest);

  void (*zoom) (FlameView *self, double factor);
  gboolean (*is_zoomed) (FlameView *self);
  void (*step_match) (FlameView *self, FlameDigest *digest, gboolean forward);

  /* Leaves @excuse alone if there is something to see. */
  void (*explain) (FlameView *self, FlameDigest *digest, FlameExcuse *excuse);
};

/* Also sets the document of those direct children that are views. */
void flame_view_set_document (FlameView *self, FlameDocument *document);
FlameDocument *flame_view_get_document (gpointer self);
FlameDigest *flame_view_get_digest (gpointer self);

/* Brings it up to date even if it is hidden. */
void flame_view_sync (FlameView *self);

/* In a low panel, a view leaves out what it can do without. A change brings an update. */
void flame_view_set_low (FlameView *self, gboolean is_low);
gboolean flame_view_is_low (gpointer self);

void flame_view_zoom (FlameView *self, double factor);
gboolean flame_view_is_zoomed (FlameView *self);
void flame_view_step_match (FlameView *self, gboolean forward);
void flame_view_explain (FlameView *self, FlameExcuse *excuse);

/* An explain() for views that are empty when no scope was recorded. */
void flame_view_explain_empty_tree (FlameView *self, FlameDigest *digest, FlameExcuse *excuse);
