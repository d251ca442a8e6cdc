#include "gtk-viewer/widgets/flame-util.h"

#include "libflame/model/flame-profile-private.h"

#define MAX_NAME_LENGTH 200

guint
flame_timeout_add (guint interval_ms, GSourceFunc func, gpointer user_data)
{
  guint id = g_timeout_add (interval_ms, func, user_data);

  g_source_set_name_by_id (id, FLAME_NAME_PROFILER);
  return id;
}

GTask *
flame_task_new (gpointer source_object,
                GCancellable *cancellable,
                GAsyncReadyCallback callback,
                gpointer user_data)
{
  GTask *task = g_task_new (source_object, cancellable, callback, user_data);

  g_task_set_name (task, FLAME_NAME_PROFILER);
  return task;
}

void
flame_widget_remove_children (GtkWidget *widget)
{
  GtkWidget *child;

  while ((child = gtk_widget_get_first_child (widget)) != NULL)
    gtk_widget_unparent (child);
}

gboolean
flame_widget_focus_children (GtkWidget *widget, GtkDirectionType direction)
{
  gboolean backward = direction == GTK_DIR_TAB_BACKWARD || direction == GTK_DIR_UP;
  GtkWidget *child = gtk_widget_get_focus_child (widget);

  if (child != NULL && (direction == GTK_DIR_LEFT || direction == GTK_DIR_RIGHT))
    return gtk_widget_child_focus (child, direction);
  if (child == NULL)
    child = backward ? gtk_widget_get_last_child (widget) : gtk_widget_get_first_child (widget);

  while (child != NULL && !gtk_widget_child_focus (child, direction))
    child = backward ? gtk_widget_get_prev_sibling (child) : gtk_widget_get_next_sibling (child);

  return child != NULL;
}

void
flame_label_show_text (GtkLabel *label, const char *text)
{
  gtk_label_set_label (label, text != NULL ? text : "");
  gtk_widget_set_visible (GTK_WIDGET (label), text != NULL && *text != '\0');
}

void
flame_action_set_enabled (GActionMap *actions, const char *name, gboolean enabled)
{
  g_simple_action_set_enabled (G_SIMPLE_ACTION (g_action_map_lookup_action (actions, name)),
                               enabled);
}

void
flame_action_set_state (GActionMap *actions, const char *name, GVariant *state)
{
  g_simple_action_set_state (G_SIMPLE_ACTION (g_action_map_lookup_action (actions, name)), state);
}

char *
flame_shorten (const char *text)
{
  const char *end = text;
  g_autofree char *start = NULL;
  g_autofree char *line = NULL;

  for (guint i = 0; *end != '\0' && i < MAX_NAME_LENGTH; i++)
    end = g_utf8_next_char (end);

  start = g_strndup (text, end - text);
  line = flame_text_make_printable (start);
  return g_strconcat (line, *end != '\0' ? "…" : "", NULL);
}
