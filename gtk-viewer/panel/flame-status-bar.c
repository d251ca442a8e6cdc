/* The bottom of the panel: notes on the profile, the status line, and the choice of threads. */

#include "gtk-viewer/panel/flame-panel-parts.h"
#include "libflame/analysis/flame-notes.h"

#define ALL "all"
#define MAX_MENU_ITEMS 200
#define MAX_NOTES_LENGTH 260

struct _FlameStatusBar
{
  FlameView parent_instance;

  GtkLabel *notes;
  GtkLabel *status;
  GtkWidget *range_button;
  GtkLabel *range_label;
  GtkMenuButton *chooser;
  GtkLabel *chooser_label;

  GActionGroup *actions;
  const char *state;
  gboolean shows_notes;
};

G_DEFINE_FINAL_TYPE (FlameStatusBar, flame_status_bar, FLAME_TYPE_VIEW)

static void
append_part (GString *line, const char *separator, const char *part)
{
  g_string_append_printf (line, "%s%s", line->len > 0 ? separator : "", part);
}

static void
update_status (FlameStatusBar *self, FlameDigest *digest)
{
  g_autoptr (GString) line = g_string_new (self->state);

  if (digest != NULL && digest->profile->info.duration_ns > 0)
    {
      gint64 n_stalls = flame_stalls_count (digest->profile, NULL);
      g_autofree char *duration = flame_format_duration (digest->profile->info.duration_ns);
      g_autofree char *processes = flame_profile_describe_sources (digest->query.profile);
      g_autofree char *count = flame_format_count (n_stalls);
      g_autofree char *stalls =
          g_strdup_printf (g_dngettext (GETTEXT_PACKAGE, "%s stall", "%s stalls", n_stalls), count);

      append_part (line, " · ", duration);
      append_part (line, " · ", processes);
      if (n_stalls > 0)
        append_part (line, " · ", stalls);
    }

  gtk_label_set_label (self->status, line->str);
}

/* As many whole notes as there is room for. */
static void
update_notes (FlameStatusBar *self, FlameDigest *digest)
{
  g_autoptr (GString) text = g_string_new (NULL);
  gboolean is_low = flame_view_is_low (self);
  gboolean has_more = FALSE;
  GStrv lists[] = { digest != NULL ? digest->notes : NULL,
                    digest != NULL ? digest->query.profile->warnings : NULL };

  if (digest != NULL && digest->table->tree->timeline_only)
    append_part (text, " ",
                 _ ("In a range only the timeline’s scopes are counted, not the short ones."));
  else if (digest != NULL && digest->has_only_short_scopes && digest->lanes->n_lanes > 0 &&
           digest->profile->info.min_duration_ns > 0)
    {
      /* An empty timeline says so itself, but this one has other things to show. */
      g_autofree char *limit = flame_format_duration (digest->profile->info.min_duration_ns);

      g_string_printf (text, _ ("No scope was longer than %s: see the graph or the table."), limit);
    }

  for (guint i = 0; i < G_N_ELEMENTS (lists); i++)
    for (GStrv note = lists[i]; note != NULL && *note != NULL; note++)
      {
        g_autofree char *shown = flame_text_make_printable (*note);

        has_more |= is_low || text->len + strlen (shown) > MAX_NOTES_LENGTH;
        if (!has_more)
          append_part (text, " ", shown);
      }

  if (has_more)
    append_part (text, " ",
                 text->len > 0 ? _ ("The summary has more notes.")
                               : _ ("The summary has notes on this profile."));
  flame_label_show_text (self->notes, self->shows_notes ? text->str : NULL);
}

void
flame_status_bar_set_shows_notes (FlameStatusBar *self, gboolean shows_notes)
{
  if (self->shows_notes == shows_notes)
    return;

  self->shows_notes = shows_notes;
  update_notes (self, flame_view_get_digest (self));
}

static void
update_range (FlameStatusBar *self, FlameDigest *digest)
{
  const FlameRange *range = digest != NULL ? flame_query_get_range (&digest->query) : NULL;

  gtk_widget_set_visible (self->range_button, range != NULL);
  if (range != NULL)
    {
      g_autofree char *duration = flame_format_duration (range->end_ns - range->start_ns);
      g_autofree char *text = g_strdup_printf (_ ("Range: %s"), duration);

      gtk_label_set_label (self->range_label, text);
    }
}

static char *
describe_choice (FlameDigest *digest)
{
  const char *processes = digest != NULL ? digest->query.processes : NULL;

  if (digest != NULL && digest->query.thread != NULL && digest->profile->n_threads == 1)
    {
      g_autofree char *thread = flame_thread_describe (digest->profile->threads[0]);

      return flame_shorten (thread);
    }

  if (processes == NULL)
    return g_strdup (_ ("All Threads"));
  if (g_str_equal (processes, "main"))
    return g_strdup (_ ("Main Process"));
  if (g_str_equal (processes, "workers") || digest->profile->n_processes != 1)
    return g_strdup (_ ("Workers"));
  return flame_describe_process (&digest->profile->processes[0]);
}

static void
flame_status_bar_update (FlameView *view, FlameDigest *digest, gboolean is_new)
{
  FlameStatusBar *self = FLAME_STATUS_BAR (view);
  const FlameQuery *query = flame_document_get_query (flame_view_get_document (self));
  g_autofree char *choice = describe_choice (digest);

  update_status (self, digest);
  update_notes (self, digest);
  update_range (self, digest);

  gtk_label_set_label (self->chooser_label, choice);
  gtk_widget_set_sensitive (GTK_WIDGET (self->chooser),
                            digest != NULL && digest->query.profile->n_threads > 0);
  flame_action_set_state (self->actions, "source",
                          g_variant_new_string (query->processes != NULL ? query->processes : ALL));
  flame_action_set_state (self->actions, "thread",
                          g_variant_new_string (query->thread != NULL ? query->thread : ALL));
}

void
flame_status_bar_set_state (FlameStatusBar *self, const char *state)
{
  self->state = state;
  update_status (self, flame_view_get_digest (self));
}

static void
add_item (GMenu *menu, const char *label, const char *action, gint64 id)
{
  g_autofree char *detailed = g_strdup_printf ("%s::%" G_GINT64_FORMAT, action, id);
  g_autofree char *shown = flame_shorten (label);
  g_autoptr (GString) literal = g_string_new (shown);

  g_string_replace (literal, "_", "__", 0);
  if (g_menu_model_get_n_items (G_MENU_MODEL (menu)) < MAX_MENU_ITEMS)
    g_menu_append (menu, literal->str, detailed);
}

static GMenuModel *
list_processes (FlameProfile *profile)
{
  GMenu *menu = g_menu_new ();

  g_menu_append (menu, _ ("All Processes"), "chooser.source::" ALL);
  g_menu_append (menu, _ ("Main Process"), "chooser.source::main");
  if (profile->n_processes > 1)
    g_menu_append (menu, _ ("Workers"), "chooser.source::workers");

  for (guint i = 1; i < profile->n_processes; i++)
    {
      g_autofree char *label = flame_describe_process (&profile->processes[i]);

      add_item (menu, label, "chooser.source", profile->processes[i].pid);
    }

  return G_MENU_MODEL (menu);
}

static GMenuModel *
list_threads (FlameProfile *profile)
{
  GMenu *menu = g_menu_new ();

  g_menu_append (menu, _ ("All Threads"), "chooser.thread::" ALL);
  for (guint i = 0; i < profile->n_threads; i++)
    {
      const FlameThread *thread = profile->threads[i];
      g_autofree char *name = flame_thread_describe (thread);
      g_autofree char *process =
          flame_describe_process (flame_profile_find_process (profile, thread->info.pid));
      g_autofree char *label =
          g_strjoin (" · ", name, profile->n_processes > 1 ? process : NULL, NULL);

      if (thread->info.is_main || thread->n_paths > 1 || thread->n_tracks > 0 ||
          thread->n_stalls > 0 || thread->n_sample_totals > 0)
        add_item (menu, label, "chooser.thread", thread->info.tid);
    }

  return G_MENU_MODEL (menu);
}

static void
create_menu (GtkMenuButton *button, gpointer user_data)
{
  FLAME_PROFILER_SCOPE ();
  const FlameQuery *query = &flame_view_get_digest (user_data)->query;
  g_autoptr (FlameProfile) chosen =
      flame_query_select (&(FlameQuery){ .processes = query->processes }, query->profile);
  g_autoptr (GMenuModel) processes = list_processes (query->profile);
  g_autoptr (GMenuModel) threads = list_threads (chosen);
  g_autoptr (GMenu) menu = g_menu_new ();

  g_menu_append_section (menu, _ ("Source"), processes);
  g_menu_append_section (menu, _ ("Thread"), threads);
  gtk_menu_button_set_menu_model (button, G_MENU_MODEL (menu));
}

static void
choose (GSimpleAction *action, GVariant *state, gpointer user_data)
{
  FLAME_PROFILER_SCOPE ();
  FlameDocument *document = flame_view_get_document (user_data);
  const char *choice = g_variant_get_string (state, NULL);

  if (g_str_equal (choice, ALL))
    choice = NULL;

  if (g_str_equal (g_action_get_name (G_ACTION (action)), "source"))
    flame_document_set_threads (document, choice, NULL);
  else
    flame_document_set_threads (document, flame_document_get_query (document)->processes, choice);
}

static void
flame_status_bar_class_init (FlameStatusBarClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  FLAME_VIEW_CLASS (klass)->update = flame_status_bar_update;

  gtk_widget_class_set_template_from_resource (widget_class,
                                               FLAME_RESOURCE ("flame-status-bar.ui"));
  gtk_widget_class_bind_template_child (widget_class, FlameStatusBar, notes);
  gtk_widget_class_bind_template_child (widget_class, FlameStatusBar, status);
  gtk_widget_class_bind_template_child (widget_class, FlameStatusBar, range_button);
  gtk_widget_class_bind_template_child (widget_class, FlameStatusBar, range_label);
  gtk_widget_class_bind_template_child (widget_class, FlameStatusBar, chooser);
  gtk_widget_class_bind_template_child (widget_class, FlameStatusBar, chooser_label);
}

static void
flame_status_bar_init (FlameStatusBar *self)
{
  static const GActionEntry entries[] = {
    { "source", NULL, "s", "'" ALL "'", choose },
    { "thread", NULL, "s", "'" ALL "'", choose },
  };

  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_menu_button_set_create_popup_func (self->chooser, create_menu, self, NULL);
  self->actions = flame_widget_add_actions (self, "chooser", entries, G_N_ELEMENTS (entries));
}
