/* Puts the panel together from its document, its tabs and the bars around them. */

#include "flame-config.h"

#include "gtk-viewer/panel/flame-grip.h"
#include "gtk-viewer/panel/flame-panel-private.h"
#include "gtk-viewer/panel/flame-transfer.h"

/**
 * FlamePanel:
 *
 * A widget that records this process and shows where its time went.
 *
 * It has a summary of what was slow, a timeline, a merged flame graph, a table, a list of the main
 * loop's stalls and a chart of frames, and fits any width from 360 pixels up. While it is hidden,
 * or nothing is being recorded, it does no work.
 *
 * ## Actions
 *
 * - `flame.record`: toggles the recording; turning it on clears, then starts
 * - `flame.clear`: discards what has been recorded
 * - `flame.export`: asks for a file, and exports to it
 * - `flame.export-to`: exports to the path in its string parameter
 * - `flame.zoom-in`, `flame.zoom-out`, `flame.zoom-reset`
 *
 * They take effect in the order in which they are activated.
 *
 * ## CSS nodes
 *
 * `FlamePanel` has a node called `flamepanel`. Those inside it are not stable.
 *
 * ## Accessibility
 *
 * `FlamePanel` uses the %GTK_ACCESSIBLE_ROLE_GROUP role.
 */

#define LOW_HEIGHT 440

/* The first is shown at the start, and has the key Alt+0; the next has Alt+1. */
static const struct
{
  const char *name;
  const char *title;
  GType (*get_type) (void);
} pages[] = {
  { "summary", N_ ("Summary"), flame_summary_view_get_type },
  { "timeline", N_ ("Timeline"), flame_timeline_get_type },
  { "graph", N_ ("Graph"), flame_graph_view_get_type },
  { "table", N_ ("Table"), flame_table_view_get_type },
  { "stalls", N_ ("Stalls"), flame_stalls_view_get_type },
  { "frames", N_ ("Frames"), flame_frames_view_get_type },
};

G_DEFINE_FINAL_TYPE (FlamePanel, flame_panel, GTK_TYPE_WIDGET)

/* A call that was too short for the timeline is still in the graph. */
static void
on_reveal (FlamePanel *self)
{
  gboolean is_in_timeline = flame_document_get_spot (self->document).event != NULL;

  gtk_stack_set_visible_child_name (self->stack, is_in_timeline ? "timeline" : "graph");
  flame_panel_focus_view (self);
  if (is_in_timeline)
    flame_timeline_reveal (self->timeline);
}

/* Just below the application's own style, so that it can restyle the panel. */
static void
install_style (GdkDisplay *display)
{
  GtkCssProvider *provider = g_object_get_data (G_OBJECT (display), "flame-style");

  if (provider != NULL)
    return;

  provider = gtk_css_provider_new ();
  gtk_css_provider_load_from_resource (provider, FLAME_RESOURCE ("flame-panel.css"));
  gtk_style_context_add_provider_for_display (display, GTK_STYLE_PROVIDER (provider),
                                              GTK_STYLE_PROVIDER_PRIORITY_APPLICATION - 1);
  g_object_set_data_full (G_OBJECT (display), "flame-style", provider, g_object_unref);
}

static void
flame_panel_root (GtkWidget *widget)
{
  FLAME_PROFILER_SCOPE ();

  GTK_WIDGET_CLASS (flame_panel_parent_class)->root (widget);

  install_style (gtk_widget_get_display (widget));
}

static void
flame_panel_map (GtkWidget *widget)
{
  FLAME_PROFILER_SCOPE ();

  GTK_WIDGET_CLASS (flame_panel_parent_class)->map (widget);

  FLAME_PANEL (widget)->pacer = flame_pacer_new (widget);
  flame_document_set_active (FLAME_PANEL (widget)->document, TRUE);
}

static void
flame_panel_unmap (GtkWidget *widget)
{
  FLAME_PROFILER_SCOPE ();

  if (FLAME_PANEL (widget)->document != NULL)
    flame_document_set_active (FLAME_PANEL (widget)->document, FALSE);
  g_clear_pointer (&FLAME_PANEL (widget)->pacer, flame_pacer_free);

  GTK_WIDGET_CLASS (flame_panel_parent_class)->unmap (widget);
}

static GtkSizeRequestMode
flame_panel_get_request_mode (GtkWidget *widget)
{
  return GTK_SIZE_REQUEST_HEIGHT_FOR_WIDTH;
}

/* With these in place of a layout manager, measuring, placing and drawing the stock widgets inside
 * the panel is recorded as the profiler's work. */
static void
flame_panel_measure (GtkWidget *widget,
                     GtkOrientation orientation,
                     int for_size,
                     int *minimum,
                     int *natural,
                     int *minimum_baseline,
                     int *natural_baseline)
{
  FLAME_PROFILER_SCOPE ();

  /* To find the width for a height, a box lays its wrapping labels out at width after width. A
   * window asks that whenever a text changes, and it takes milliseconds. */
  if (orientation == GTK_ORIENTATION_HORIZONTAL)
    for_size = -1;

  gtk_widget_measure (gtk_widget_get_first_child (widget), orientation, for_size, minimum, natural,
                      NULL, NULL);
}

static gboolean
on_height_changed (gpointer user_data)
{
  FlamePanel *self = user_data;

  self->height_source = 0;
  flame_panel_update (self);
  return G_SOURCE_REMOVE;
}

static void
flame_panel_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  FLAME_PROFILER_SCOPE ();
  FlamePanel *self = FLAME_PANEL (widget);

  if (self->is_low != (height < LOW_HEIGHT) && self->height_source == 0)
    self->height_source = flame_timeout_add (0, on_height_changed, self);

  if (self->pacer != NULL)
    flame_pacer_note_layout (self->pacer, width, height);
  self->is_low = height < LOW_HEIGHT;
  gtk_widget_allocate (gtk_widget_get_first_child (widget), width, height, -1, NULL);
}

static void
flame_panel_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  FLAME_PROFILER_SCOPE ();
  GtkSnapshot *own = gtk_snapshot_new ();
  g_autoptr (GskRenderNode) picture = NULL;

  GTK_WIDGET_CLASS (flame_panel_parent_class)->snapshot (widget, own);
  picture = gtk_snapshot_free_to_node (own);
  flame_pacer_append (FLAME_PANEL (widget)->pacer, snapshot, picture);
}

static gboolean
flame_panel_grab_focus (GtkWidget *widget)
{
  FlamePanel *self = FLAME_PANEL (widget);

  if (!self->is_live || !gtk_widget_grab_focus (self->record_button))
    flame_panel_focus_view (self);
  return gtk_widget_get_focus_child (widget) != NULL;
}

static void
flame_panel_dispose (GObject *object)
{
  FlamePanel *self = FLAME_PANEL (object);

  if (self->document != NULL)
    {
      g_signal_handlers_disconnect_by_data (self->stack, self);
      g_signal_handlers_disconnect_by_data (self->document, self);
      flame_document_set_active (self->document, FALSE);
      g_object_run_dispose (G_OBJECT (self->live));
      gtk_widget_insert_action_group (GTK_WIDGET (self), "flame", NULL);
      gtk_widget_insert_action_group (GTK_WIDGET (self), "view", NULL);
    }

  g_clear_handle_id (&self->height_source, g_source_remove);
  g_clear_object (&self->live);
  g_clear_object (&self->document);

  G_OBJECT_CLASS (flame_panel_parent_class)->dispose (object);
}

static void
bind_template (GtkWidgetClass *widget_class)
{
  g_type_ensure (FLAME_TYPE_ACTIVITY_BAR);
  g_type_ensure (FLAME_TYPE_DETAILS);
  g_type_ensure (FLAME_TYPE_GRIP);
  g_type_ensure (FLAME_TYPE_NOTICE);
  g_type_ensure (FLAME_TYPE_SEARCH_BAR);
  g_type_ensure (FLAME_TYPE_SPLIT);
  g_type_ensure (FLAME_TYPE_STATUS_BAR);
  g_type_ensure (FLAME_TYPE_SUBJECT_BAR);
  g_type_ensure (FLAME_TYPE_TOOLBAR);

  gtk_widget_class_set_template_from_resource (widget_class, FLAME_RESOURCE ("flame-panel.ui"));
  gtk_widget_class_bind_template_child (widget_class, FlamePanel, record_box);
  gtk_widget_class_bind_template_child (widget_class, FlamePanel, record_button);
  gtk_widget_class_bind_template_child (widget_class, FlamePanel, record_icon);
  gtk_widget_class_bind_template_child (widget_class, FlamePanel, record_label);
  gtk_widget_class_bind_template_child (widget_class, FlamePanel, switcher);
  gtk_widget_class_bind_template_child (widget_class, FlamePanel, search_button);
  gtk_widget_class_bind_template_child (widget_class, FlamePanel, export_button);
  gtk_widget_class_bind_template_child (widget_class, FlamePanel, search_bar);
  gtk_widget_class_bind_template_child (widget_class, FlamePanel, activity_bar);
  gtk_widget_class_bind_template_child (widget_class, FlamePanel, subject_bar);
  gtk_widget_class_bind_template_child (widget_class, FlamePanel, split);
  gtk_widget_class_bind_template_child (widget_class, FlamePanel, stack);
  gtk_widget_class_bind_template_child (widget_class, FlamePanel, notice);
  gtk_widget_class_bind_template_child (widget_class, FlamePanel, details);
  gtk_widget_class_bind_template_child (widget_class, FlamePanel, status_bar);
  gtk_widget_class_bind_template_callback (widget_class, flame_split_move);
}

static void
flame_panel_class_init (FlamePanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  bindtextdomain (GETTEXT_PACKAGE, FLAME_LOCALEDIR);
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");

  G_OBJECT_CLASS (klass)->dispose = flame_panel_dispose;
  widget_class->root = flame_panel_root;
  widget_class->map = flame_panel_map;
  widget_class->unmap = flame_panel_unmap;
  widget_class->get_request_mode = flame_panel_get_request_mode;
  widget_class->measure = flame_panel_measure;
  widget_class->size_allocate = flame_panel_size_allocate;
  widget_class->snapshot = flame_panel_snapshot;
  widget_class->focus = flame_widget_focus_children;
  widget_class->grab_focus = flame_panel_grab_focus;

  /**
   * FlamePanel::exported:
   * @self: the panel
   * @path: (type filename): the file that was to be written
   * @error: (nullable): why that failed, or %NULL if it did not
   *
   * Emitted when an export has ended, however it ended.
   */
  g_signal_new ("exported", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 2, G_TYPE_STRING, G_TYPE_ERROR);

  gtk_widget_class_set_css_name (widget_class, "flamepanel");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_GROUP);
  bind_template (widget_class);

  flame_panel_class_add_keys (widget_class);
  for (guint i = 0; i < G_N_ELEMENTS (pages); i++)
    gtk_widget_class_add_binding_action (widget_class, GDK_KEY_0 + i, GDK_ALT_MASK, "view.page",
                                         "s", pages[i].name);
}

/* After a click on a tab, the keys are its view's. */
static void
set_up_tab (FlamePanel *self, GtkWidget *tab)
{
  gtk_label_set_ellipsize (GTK_LABEL (gtk_button_get_child (GTK_BUTTON (tab))),
                           PANGO_ELLIPSIZE_END);
  g_signal_connect_data (tab, "clicked", G_CALLBACK (flame_panel_focus_view), self, NULL,
                         G_CONNECT_SWAPPED | G_CONNECT_AFTER);
}

static void
add_views (FlamePanel *self)
{
  for (guint i = 0; i < G_N_ELEMENTS (pages); i++)
    {
      GtkWidget *view = g_object_new (pages[i].get_type (), NULL);

      flame_view_set_document (FLAME_VIEW (view), self->document);
      gtk_stack_add_titled (self->stack, view, pages[i].name, _ (pages[i].title));
      set_up_tab (self, gtk_widget_get_last_child (self->switcher));
    }

  self->timeline = FLAME_TIMELINE (gtk_stack_get_child_by_name (self->stack, "timeline"));
  flame_view_set_document (FLAME_VIEW (self->search_bar), self->document);
  flame_view_set_document (FLAME_VIEW (self->subject_bar), self->document);
  flame_view_set_document (FLAME_VIEW (self->details), self->document);
  flame_view_set_document (FLAME_VIEW (self->status_bar), self->document);
}

static void
flame_panel_init (FlamePanel *self)
{
  FLAME_PROFILER_SCOPE ();
  g_autoptr (GMenuModel) formats = flame_export_menu_new ("view.export-as");
  GCallback update = G_CALLBACK (flame_panel_update);

  self->is_live = TRUE;
  self->document = flame_document_new ();
  self->live = flame_live_new (GTK_WIDGET (self), self->document, NULL);

  flame_panel_add_actions (self);
  gtk_widget_init_template (GTK_WIDGET (self));
  flame_widget_own_children (GTK_WIDGET (self));
  gtk_menu_button_set_menu_model (self->export_button, formats);
  add_views (self);
  flame_panel_add_selection_actions (self);

  g_signal_connect_swapped (self->live, "state-changed", update, self);
  g_signal_connect_swapped (self->stack, "notify::visible-child", update, self);
  g_signal_connect_swapped (self->document, "changed", update, self);
  g_signal_connect_swapped (self->document, "changed", G_CALLBACK (flame_panel_take_pending_step),
                            self);
  g_signal_connect_swapped (self->document, "selection-changed", update, self);
  g_signal_connect_swapped (self->document, "reveal", G_CALLBACK (on_reveal), self);
  g_signal_connect_object (self->document, "job-started", G_CALLBACK (flame_activity_bar_add_job),
                           self->activity_bar, G_CONNECT_SWAPPED);
  flame_panel_update (self);
}

/**
 * flame_panel_new:
 *
 * Creates a panel for this process's recording. If the profiler is off, it says how to turn it on.
 *
 * Returns: the panel
 */
GtkWidget *
flame_panel_new (void)
{
  return g_object_new (FLAME_TYPE_PANEL, NULL);
}

/**
 * flame_panel_set_profile:
 * @self: a panel
 * @profile: (nullable): the profile to show, or %NULL for this process's recording
 *
 * Shows @profile in place of the recording, which goes on undisturbed.
 */
void
flame_panel_set_profile (FlamePanel *self, FlameProfile *profile)
{
  FLAME_PROFILER_SCOPE ();

  g_return_if_fail (FLAME_IS_PANEL (self));
  g_return_if_fail (profile == NULL || FLAME_IS_PROFILE (profile));

  if (profile == NULL && self->is_live)
    return;

  self->is_live = profile == NULL;
  flame_document_set_profile (self->document, profile);
}
