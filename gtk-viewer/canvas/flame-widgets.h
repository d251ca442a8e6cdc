#pragma once

#include <glib/gi18n-lib.h>
#include <gtk/gtk.h>

#define FLAME_RESOURCE(name) "/org/flameprofiler/Panel/" name

/* Has @widget unparent all its children when it is destroyed. */
void flame_widget_own_children (GtkWidget *widget);

/* A GtkWidgetClass.focus that moves through the children from top to bottom. A widget with its own
 * grab_focus needs it: GTK's default would call that as the focus leaves, and so trap it. */
gboolean flame_widget_focus_children (GtkWidget *widget, GtkDirectionType direction);

/* Sets the text, and hides the label if that is NULL or empty. */
void flame_label_show_text (GtkLabel *label, const char *text);

/* Attributes with which @text wraps between its words, and not at the dots and dashes of names. */
PangoAttrList *flame_sentence_make_attributes (const char *text);

/* The actions get @widget as their user data, and it owns the group. */
GActionGroup *
flame_widget_add_actions (gpointer widget, const char *prefix, const GActionEntry *entries, int n);
void flame_action_set_enabled (GActionGroup *actions, const char *name, gboolean enabled);
void flame_action_set_state (GActionGroup *actions, const char *name, GVariant *state);
