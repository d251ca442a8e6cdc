/* The entry for a search, and the time and share of what it found. */

#include "gtk-viewer/panel/flame-panel-parts.h"

struct _FlameSearchBar
{
  FlameView parent_instance;

  GtkEditable *entry;
  GtkLabel *result;
};

G_DEFINE_FINAL_TYPE (FlameSearchBar, flame_search_bar, FLAME_TYPE_VIEW)

static char *
describe_time (FlameDigest *digest)
{
  const FlameMatches *matches = digest->matches;
  double percent =
      100.0 * (double) matches->total_ns / (double) MAX (digest->table->tree->nodes[0].total_ns, 1);
  g_autofree char *count = flame_format_count (matches->n_calls);
  g_autofree char *duration = flame_format_duration (matches->total_ns);
  g_autofree char *time = g_strdup_printf (_ ("%s (%.1f%%)"), duration, percent);

  if (matches->has_functions || !flame_profile_counts_calls (digest->profile))
    return g_steal_pointer (&time);
  return g_strdup_printf (
      g_dngettext (GETTEXT_PACKAGE, "%s match, %s", "%s matches, %s", matches->n_calls), count,
      time);
}

static char *
describe_matches (FlameDigest *digest)
{
  const FlameMatches *matches = digest->matches;
  g_autoptr (GPtrArray) parts = g_ptr_array_new_null_terminated (0, g_free, TRUE);
  g_autofree char *n_stalls = flame_format_count ((gint64) matches->n_stalls);
  g_autofree char *n_others = flame_format_count ((gint64) matches->n_others);

  if (matches->n_calls > 0 || matches->total_ns > 0)
    g_ptr_array_add (parts, describe_time (digest));
  if (matches->n_stalls > 0)
    g_ptr_array_add (parts, g_strdup_printf (g_dngettext (GETTEXT_PACKAGE, "%s stall", "%s stalls",
                                                          matches->n_stalls),
                                             n_stalls));
  if (matches->n_others > 0)
    g_ptr_array_add (parts, g_strdup_printf (g_dngettext (GETTEXT_PACKAGE, "%s event", "%s events",
                                                          matches->n_others),
                                             n_others));

  return parts->len > 0 ? g_strjoinv (" · ", (GStrv) parts->pdata) : g_strdup (_ ("No matches"));
}

static void
flame_search_bar_update (FlameView *view, FlameDigest *digest, gboolean is_new)
{
  g_autofree char *text =
      digest != NULL && digest->matches != NULL ? describe_matches (digest) : NULL;

  flame_label_show_text (FLAME_SEARCH_BAR (view)->result, text);
}

static void
on_text_changed (FlameSearchBar *self)
{
  FLAME_PROFILER_SCOPE ();

  flame_document_set_search (flame_view_get_document (self), gtk_editable_get_text (self->entry));
}

static void
on_activate (GtkWidget *entry)
{
  gtk_widget_activate_action (entry, "view.next-match", NULL);
}

static void
on_previous_match (GtkWidget *entry)
{
  gtk_widget_activate_action (entry, "view.previous-match", NULL);
}

static void
on_stop_search (GtkWidget *entry)
{
  gtk_widget_activate_action (entry, "view.search", NULL);
}

void
flame_search_bar_set_open (FlameSearchBar *self, gboolean open)
{
  gtk_widget_set_visible (GTK_WIDGET (self), open);
  if (!open)
    {
      gtk_editable_set_text (self->entry, "");
      return;
    }

  gtk_widget_grab_focus (GTK_WIDGET (self->entry));
  gtk_editable_select_region (self->entry, 0, -1);
}

static void
flame_search_bar_class_init (FlameSearchBarClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  FLAME_VIEW_CLASS (klass)->update = flame_search_bar_update;

  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_SEARCH);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               FLAME_RESOURCE ("flame-search-bar.ui"));
  gtk_widget_class_bind_template_child (widget_class, FlameSearchBar, entry);
  gtk_widget_class_bind_template_child (widget_class, FlameSearchBar, result);
  gtk_widget_class_bind_template_callback (widget_class, on_text_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_activate);
  gtk_widget_class_bind_template_callback (widget_class, on_previous_match);
  gtk_widget_class_bind_template_callback (widget_class, on_stop_search);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Return, GDK_SHIFT_MASK,
                                       "view.previous-match", NULL);
}

static void
flame_search_bar_init (FlameSearchBar *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
