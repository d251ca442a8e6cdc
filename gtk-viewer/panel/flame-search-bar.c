/* The entry for a search, and the count of what it found. */

#include "gtk-viewer/panel/flame-panel-parts.h"

struct _FlameSearchBar
{
  FlameView parent_instance;

  GtkEditable *entry;
  GtkLabel *result;
};

G_DEFINE_FINAL_TYPE (FlameSearchBar, flame_search_bar, FLAME_TYPE_VIEW)

static char *
describe_matches (FlameDigest *digest)
{
  gint64 n_calls = digest->matches->n_calls;
  g_autofree char *count = flame_format_count (n_calls);
  g_autofree char *total = flame_format_duration (digest->matches->total_ns);

  if (n_calls == 0 && digest->matches->total_ns == 0)
    return g_strdup (_ ("No matches"));
  if (digest->matches->has_functions || !flame_profile_counts_calls (digest->profile))
    return g_steal_pointer (&total);
  return g_strdup_printf (g_dngettext (GETTEXT_PACKAGE, "%s match, %s", "%s matches, %s", n_calls),
                          count, total);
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
