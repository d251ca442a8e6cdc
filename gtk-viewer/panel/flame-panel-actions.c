/* The panel's actions and their keys. Those under "flame." are public; those under "view." are
 * not. */

#include "gtk-viewer/document/flame-report.h"
#include "gtk-viewer/panel/flame-panel-private.h"
#include "gtk-viewer/panel/flame-transfer.h"

static void
unpause (FlamePanel *self)
{
  flame_action_set_state (self->view_actions, "pause", g_variant_new_boolean (FALSE));
}

static void
change_record (GSimpleAction *action, GVariant *state, gpointer user_data)
{
  FLAME_PROFILER_SCOPE ();
  FlamePanel *self = user_data;
  gboolean record = g_variant_get_boolean (state);

  if (record == flame_live_is_recording (self->live))
    return;

  unpause (self);
  if (record)
    flame_activity_bar_tell (self->activity_bar, NULL);
  flame_live_set_recording (self->live, record);
}

static void
activate_clear (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  FLAME_PROFILER_SCOPE ();
  FlamePanel *self = user_data;

  unpause (self);
  flame_activity_bar_tell (self->activity_bar, NULL);
  flame_live_clear (self->live);
}

static void
tell_of_export (FlamePanel *self, const char *path, const GError *error)
{
  FLAME_PROFILER_SCOPE ();
  g_autofree char *name = g_filename_display_name (path);
  g_autofree char *message = g_strdup_printf (_ ("Exported “%s”"), name);

  if (error == NULL)
    flame_activity_bar_tell (self->activity_bar, message);
  flame_activity_bar_complain (self->activity_bar, error);
}

static void
on_exported (GObject *object, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (FlamePanel) self = user_data;
  g_autoptr (GError) error = NULL;
  const char *path;

  flame_export_finish (result, &path, &error);
  if (self->document != NULL)
    tell_of_export (self, path, error);
  if (!gtk_widget_get_mapped (GTK_WIDGET (self)))
    flame_export_print_error (error);

  self->n_exports--;

  /* Outside the profiler's scope: the handlers are the application's. */
  g_signal_emit_by_name (self, "exported", path, error);
}

static void
export_to (FlamePanel *self, const char *path, const FlameFormat *fallback)
{
  FLAME_PROFILER_SCOPE ();
  FlameJob *job =
      flame_export_async (path, fallback, flame_document_get_query (self->document),
                          self->is_live ? self->live : NULL, on_exported, g_object_ref (self));

  self->n_exports++;
  flame_activity_bar_add_job (self->activity_bar, job);
}

static void
activate_export_to (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  export_to (user_data, g_variant_get_string (parameter, NULL), NULL);
}

static void
on_file_chosen (GObject *object, GAsyncResult *result, gpointer format)
{
  FLAME_PROFILER_SCOPE ();
  FlamePanel *self = (FlamePanel *) object;
  g_autoptr (GError) error = NULL;
  g_autofree char *path = flame_export_choose_file_finish (result, &error);

  if (self->document == NULL)
    return;

  flame_activity_bar_complain (self->activity_bar, error);
  if (path != NULL)
    export_to (self, path, format);
}

static void
activate_export (GSimpleAction *action, GVariant *id, gpointer user_data)
{
  FLAME_PROFILER_SCOPE ();
  const FlameFormat *format =
      id != NULL ? flame_format_for_id (g_variant_get_string (id, NULL), NULL) : NULL;

  flame_export_choose_file (user_data, format, on_file_chosen, (gpointer) format);
}

/* A view that cannot zoom leaves that to the timeline. */
static FlameView *
get_zoomable_view (FlamePanel *self)
{
  FlameView *view = flame_panel_get_view (self);

  return FLAME_VIEW_GET_CLASS (view)->zoom != NULL ? view : FLAME_VIEW (self->timeline);
}

static void
activate_zoom (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  FLAME_PROFILER_SCOPE ();
  const char *name = g_action_get_name (G_ACTION (action));
  FlameView *view = get_zoomable_view (user_data);

  if (g_str_equal (name, "zoom-reset"))
    flame_view_zoom (view, FLAME_ZOOM_RESET);
  else
    flame_view_zoom (view, g_str_equal (name, "zoom-in") ? FLAME_ZOOM_STEP : 1 / FLAME_ZOOM_STEP);
}

static void
change_option (GSimpleAction *action, GVariant *state, gpointer user_data)
{
  FLAME_PROFILER_SCOPE ();

  g_simple_action_set_state (action, state);
  flame_panel_update (user_data);
}

static void
change_show (GSimpleAction *action, GVariant *state, gpointer user_data)
{
  FLAME_PROFILER_SCOPE ();
  FlamePanel *self = user_data;
  const FlameQuery *query = flame_document_get_query (self->document);

  for (FlameShow show = 0; show < FLAME_N_SHOWS; show++)
    if (g_str_equal (g_variant_get_string (state, NULL), flame_show_get_id (show)))
      flame_document_set_show (self->document, show, query->folds_libraries);
  flame_panel_update (self);
}

static void
change_fold (GSimpleAction *action, GVariant *state, gpointer user_data)
{
  FLAME_PROFILER_SCOPE ();
  FlamePanel *self = user_data;

  flame_document_set_show (self->document, flame_document_get_query (self->document)->show,
                           g_variant_get_boolean (state));
  flame_panel_update (self);
}

static void
change_search (GSimpleAction *action, GVariant *state, gpointer user_data)
{
  FLAME_PROFILER_SCOPE ();
  FlamePanel *self = user_data;

  g_simple_action_set_state (action, state);
  if (!g_variant_get_boolean (state))
    flame_panel_focus_view (self);
  flame_search_bar_set_open (self->search_bar, g_variant_get_boolean (state));
}

static void
activate_find (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  FlamePanel *self = user_data;

  g_action_group_change_action_state (self->view_actions, "search", g_variant_new_boolean (TRUE));
}

void
flame_panel_take_pending_step (FlamePanel *self)
{
  FlameDigest *digest = flame_document_get_digest (self->document);
  int step = self->pending_step;

  if (digest != NULL &&
      g_strcmp0 (digest->query.search, flame_document_get_query (self->document)->search) != 0)
    return;

  self->pending_step = 0;
  if (step == 0 || digest == NULL || digest->matches == NULL)
    return;

  if (FLAME_VIEW_GET_CLASS (flame_panel_get_view (self))->step_match == NULL)
    gtk_stack_set_visible_child_name (self->stack,
                                      digest->lanes->n_lanes > 0 ? "timeline" : "graph");
  flame_view_step_match (flame_panel_get_view (self), step > 0);
}

static void
activate_step (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  FLAME_PROFILER_SCOPE ();
  FlamePanel *self = user_data;

  self->pending_step = g_str_equal (g_action_get_name (G_ACTION (action)), "next-match") ? 1 : -1;
  flame_panel_take_pending_step (self);
}

static void
activate_page (GSimpleAction *action, GVariant *name, gpointer user_data)
{
  FLAME_PROFILER_SCOPE ();
  FlamePanel *self = user_data;

  gtk_stack_set_visible_child_name (self->stack, g_variant_get_string (name, NULL));
  flame_panel_focus_view (self);
}

static void
activate_clear_range (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  FLAME_PROFILER_SCOPE ();
  FlamePanel *self = user_data;

  flame_panel_focus_view (self);
  flame_document_set_range (self->document, NULL);
}

static FlameSubject *
get_subject (FlamePanel *self)
{
  FlameDigest *digest = flame_document_get_digest (self->document);

  return digest != NULL ? digest->subject : NULL;
}

static void
activate_occurrence (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  FLAME_PROFILER_SCOPE ();
  FlamePanel *self = user_data;
  gboolean forward = g_str_equal (g_action_get_name (G_ACTION (action)), "next-occurrence");

  if (get_subject (self) != NULL)
    flame_document_reveal_spot (
        self->document,
        flame_subject_step (get_subject (self), flame_document_get_spot (self->document), forward));
}

static void
activate_copy_subject (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  FLAME_PROFILER_SCOPE ();
  FlamePanel *self = user_data;

  if (get_subject (self) != NULL)
    flame_report_copy_subject (GTK_WIDGET (self), flame_document_get_digest (self->document));
}

static void
activate_close_subject (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  FLAME_PROFILER_SCOPE ();
  FlamePanel *self = user_data;

  if (get_subject (self) != NULL && g_str_equal (g_action_get_name (G_ACTION (action)), "back"))
    {
      gtk_stack_set_visible_child_name (self->stack,
                                        get_subject (self)->finding != NULL ? "summary" : "stalls");
      flame_document_select_name (self->document, 0);
    }

  flame_panel_focus_view (self);
  flame_document_close_subject (self->document);
}

static void
activate_tell (GSimpleAction *action, GVariant *message, gpointer user_data)
{
  FlamePanel *self = user_data;

  flame_activity_bar_tell (self->activity_bar, g_variant_get_string (message, NULL));
}

static void
activate_shortcuts (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  FLAME_PROFILER_SCOPE ();
  g_autoptr (GtkBuilder) builder =
      gtk_builder_new_from_resource (FLAME_RESOURCE ("flame-shortcuts.ui"));
  GtkWindow *window = GTK_WINDOW (gtk_builder_get_object (builder, "window"));
  GtkRoot *root = gtk_widget_get_root (user_data);

  gtk_window_set_transient_for (window, GTK_IS_WINDOW (root) ? GTK_WINDOW (root) : NULL);
  gtk_window_present (window);
}

void
flame_panel_add_actions (FlamePanel *self)
{
  static const GActionEntry flame_entries[] = {
    { "record", NULL, NULL, "false", change_record },
    { "clear", activate_clear },
    { "export", activate_export },
    { "export-to", activate_export_to, "s" },
    { "zoom-in", activate_zoom },
    { "zoom-out", activate_zoom },
    { "zoom-reset", activate_zoom },
  };
  static const GActionEntry view_entries[] = {
    { "pause", NULL, NULL, "false", change_option },
    { "details", NULL, NULL, "true", change_option },
    { "search", NULL, NULL, "false", change_search },
    { "show", NULL, "s", "'both'", change_show },
    { "fold-libraries", NULL, NULL, "false", change_fold },
    { "find", activate_find },
    { "next-match", activate_step },
    { "previous-match", activate_step },
    { "page", activate_page, "s" },
    { "clear-range", activate_clear_range },
    { "next-occurrence", activate_occurrence },
    { "previous-occurrence", activate_occurrence },
    { "copy-subject", activate_copy_subject },
    { "close-subject", activate_close_subject },
    { "back", activate_close_subject },
    { "tell", activate_tell, "s" },
    { "export-as", activate_export, "s" },
    { "shortcuts", activate_shortcuts },
  };

  self->flame_actions =
      flame_widget_add_actions (self, "flame", flame_entries, G_N_ELEMENTS (flame_entries));
  self->view_actions =
      flame_widget_add_actions (self, "view", view_entries, G_N_ELEMENTS (view_entries));
}

/* Undoes one thing at a time. With nothing left to undo, the key is the application's. */
static gboolean
escape (GtkWidget *widget, GVariant *args, gpointer user_data)
{
  FLAME_PROFILER_SCOPE ();
  FlamePanel *self = FLAME_PANEL (widget);
  const FlameQuery *query = flame_document_get_query (self->document);

  if (flame_panel_is_on (self, "search"))
    g_action_group_activate_action (self->view_actions, "search", NULL);
  else if (flame_document_has_selection (self->document))
    flame_document_select_name (self->document, 0);
  else if (flame_view_is_zoomed (flame_panel_get_view (self)))
    flame_view_zoom (flame_panel_get_view (self), FLAME_ZOOM_RESET);
  else if (get_subject (self) != NULL)
    flame_document_close_subject (self->document);
  else if (flame_query_get_range (query) != NULL)
    flame_document_set_range (self->document, NULL);
  else
    return FALSE;

  return TRUE;
}

void
flame_panel_class_add_keys (GtkWidgetClass *widget_class)
{
  static const struct
  {
    guint key;
    GdkModifierType modifiers;
    const char *action;
  } keys[] = {
    { GDK_KEY_r, GDK_CONTROL_MASK, "flame.record" },
    { GDK_KEY_l, GDK_CONTROL_MASK, "flame.clear" },
    { GDK_KEY_e, GDK_CONTROL_MASK, "flame.export" },
    { GDK_KEY_p, GDK_CONTROL_MASK, "view.pause" },
    { GDK_KEY_f, GDK_CONTROL_MASK, "view.find" },
    { GDK_KEY_g, GDK_CONTROL_MASK, "view.next-match" },
    { GDK_KEY_g, GDK_CONTROL_MASK | GDK_SHIFT_MASK, "view.previous-match" },
    { GDK_KEY_n, 0, "view.next-occurrence" },
    { GDK_KEY_p, 0, "view.previous-occurrence" },
    { GDK_KEY_c, GDK_CONTROL_MASK | GDK_SHIFT_MASK, "view.copy-subject" },
    { GDK_KEY_Left, GDK_ALT_MASK, "view.back" },
    { GDK_KEY_0, 0, "flame.zoom-reset" },
    { GDK_KEY_KP_0, 0, "flame.zoom-reset" },
    { GDK_KEY_c, GDK_CONTROL_MASK, "view.copy-name" },
    { GDK_KEY_u, GDK_CONTROL_MASK, "view.source" },
    { GDK_KEY_F9, 0, "view.details" },
    { GDK_KEY_question, GDK_CONTROL_MASK, "view.shortcuts" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (keys); i++)
    gtk_widget_class_add_binding_action (widget_class, keys[i].key, keys[i].modifiers,
                                         keys[i].action, NULL);
  gtk_widget_class_add_binding (widget_class, GDK_KEY_Escape, 0, escape, NULL);
}
