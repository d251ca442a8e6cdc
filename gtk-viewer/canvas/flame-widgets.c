/* Chores that several of the panel's widgets share: children, focus, labels and actions. */

#include "gtk-viewer/canvas/flame-widgets.h"

/* A longer word may not fit a line of a narrow panel. */
#define MAX_UNBROKEN_LENGTH 32

static void
remove_children (GtkWidget *widget)
{
  GtkWidget *child;

  while ((child = gtk_widget_get_first_child (widget)) != NULL)
    gtk_widget_unparent (child);
}

void
flame_widget_own_children (GtkWidget *widget)
{
  g_signal_connect (widget, "destroy", G_CALLBACK (remove_children), NULL);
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
  if (gtk_label_get_wrap (label) && text != NULL &&
      !g_str_equal (text, gtk_label_get_label (label)))
    {
      g_autoptr (PangoAttrList) attributes = flame_sentence_make_attributes (text);

      gtk_label_set_attributes (label, attributes);
    }

  gtk_label_set_label (label, text != NULL ? text : "");
  gtk_widget_set_visible (GTK_WIDGET (label), text != NULL && *text != '\0');
}

PangoAttrList *
flame_sentence_make_attributes (const char *text)
{
  PangoAttrList *attributes = pango_attr_list_new ();

  /* Where a name has to be broken, a hyphen would seem part of it. */
  pango_attr_list_insert (attributes, pango_attr_insert_hyphens_new (FALSE));
  for (const char *word = text; *word != '\0'; word += strspn (word, " "))
    {
      gsize length = strcspn (word, " ");

      if (length <= MAX_UNBROKEN_LENGTH && strcspn (word, "-+/ ") < length)
        {
          PangoAttribute *unbroken = pango_attr_allow_breaks_new (FALSE);

          unbroken->start_index = word - text;
          unbroken->end_index = unbroken->start_index + length;
          pango_attr_list_insert (attributes, unbroken);
        }
      word += length;
    }

  return attributes;
}

GActionGroup *
flame_widget_add_actions (gpointer widget, const char *prefix, const GActionEntry *entries, int n)
{
  g_autoptr (GSimpleActionGroup) group = g_simple_action_group_new ();

  g_action_map_add_action_entries (G_ACTION_MAP (group), entries, n, widget);
  gtk_widget_insert_action_group (widget, prefix, G_ACTION_GROUP (group));
  return G_ACTION_GROUP (group);
}

void
flame_action_set_enabled (GActionGroup *actions, const char *name, gboolean enabled)
{
  g_simple_action_set_enabled (
      G_SIMPLE_ACTION (g_action_map_lookup_action (G_ACTION_MAP (actions), name)), enabled);
}

void
flame_action_set_state (GActionGroup *actions, const char *name, GVariant *state)
{
  g_simple_action_set_state (
      G_SIMPLE_ACTION (g_action_map_lookup_action (G_ACTION_MAP (actions), name)), state);
}
