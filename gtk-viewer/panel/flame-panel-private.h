#pragma once

#include "gtk-viewer/canvas/flame-pacer.h"
#include "gtk-viewer/document/flame-live.h"
#include "gtk-viewer/panel/flame-activity-bar.h"
#include "gtk-viewer/panel/flame-adaptive.h"
#include "gtk-viewer/panel/flame-notice.h"
#include "gtk-viewer/panel/flame-panel-parts.h"
#include "gtk-viewer/views/flame-views.h"
#include "libflame/flame-gtk.h"

struct _FlamePanel
{
  GtkWidget parent_instance;

  FlameDocument *document;
  FlameLive *live;
  FlamePacer *pacer; /* NULL unless it is mapped */
  gboolean is_live;
  gboolean is_low;
  gboolean owes_focus; /* the view had nothing yet that could take it */
  guint height_source; /* tells the views of a change in is_low, which allocation is too late for */
  GActionGroup *flame_actions; /* the public ones */
  GActionGroup *view_actions;
  int pending_step;       /* 1 or -1 to go to the next or previous match once the search is done */
  guint n_exports;        /* under way */
  gboolean closes_window; /* once they have all ended well */
  GCancellable *openings[2]; /* of the jobs that are loading a profile and a baseline; not owned */

  GtkWidget *record_box;
  GtkWidget *record_button;
  GtkImage *record_icon;
  GtkLabel *record_label;
  GtkWidget *switcher;
  GtkWidget *search_button;
  GtkMenuButton *export_button;
  FlameSearchBar *search_bar;
  FlameActivityBar *activity_bar;
  FlameSubjectBar *subject_bar;
  FlameSplit *split;
  GtkStack *stack;
  FlameTimeline *timeline;
  FlameNotice *notice;
  FlameDetails *details;
  FlameStatusBar *status_bar;
  GtkPopover *context_menu; /* made when it is first needed */
};

static inline FlameView *
flame_panel_get_view (FlamePanel *self)
{
  return FLAME_VIEW (gtk_stack_get_visible_child (self->stack));
}

/* In flame-panel-state.c. The focus goes to the visible view, or failing that to the toolbar. */
void flame_panel_update (FlamePanel *self);
void flame_panel_focus_view (FlamePanel *self);
gboolean flame_panel_is_on (FlamePanel *self, const char *view_action);

/* In flame-panel-actions.c. */
void flame_panel_class_add_keys (GtkWidgetClass *widget_class);
void flame_panel_add_actions (FlamePanel *self);
void flame_panel_take_pending_step (FlamePanel *self);

/* In flame-panel-selection.c. */
void flame_panel_add_selection_actions (FlamePanel *self);
