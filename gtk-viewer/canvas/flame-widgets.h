#pragma once

#include <glib/gi18n-lib.h>
#include <gtk/gtk.h>

#define FLAME_RESOURCE(name) "/org/flameprofiler/Panel/" name

/* Has @widget unparent all its children when it is destroyed. */
void flame_widget_own_children (GtkWidget *widget);

/* The focus() of a column of children whose parent has a grab_focus(). GTK's own would call that
 * when the focus is about to leave, and so trap it. */
gboolean flame_widget_focus_children (GtkWidget *widget, GtkDirectionType direction);

/* Sets the text, and hides the label if that is NULL or empty. */
void flame_label_show_text (GtkLabel *label, const char *text);

/* The actions get @widget as their user data, and it owns the group. */
GActionGroup *
flame_widget_add_actions (gpointer widget, const char *prefix, const GActionEntry *entries, int n);
void flame_action_set_enabled (GActionGroup *actions, const char *name, gboolean enabled);
void flame_action_set_state (GActionGroup *actions, const char *name, GVariant *state);
