#pragma once

#include <glib/gi18n-lib.h>
#include <gtk/gtk.h>

#include "libflame/analysis/flame-text.h"
#include "libflame/base/flame-units.h"
#include "libflame/record/flame-hooks.h"

#define FLAME_RESOURCE(name) "/org/flameprofiler/Panel/" name

/* Sources and tasks that carry the profiler's name, in case sources are being recorded. */
guint flame_timeout_add (guint interval_ms, GSourceFunc func, gpointer user_data);
GTask *flame_task_new (gpointer source_object,
                       GCancellable *cancellable,
                       GAsyncReadyCallback callback,
                       gpointer user_data);

void flame_widget_remove_children (GtkWidget *widget);

/* The focus() of a column of children whose parent has a grab_focus(). GTK's own would call that
 * when the focus is about to leave, and so trap it. */
gboolean flame_widget_focus_children (GtkWidget *widget, GtkDirectionType direction);

/* Sets the text, and hides the label if that is NULL or empty. */
void flame_label_show_text (GtkLabel *label, const char *text);

void flame_action_set_enabled (GActionMap *actions, const char *name, gboolean enabled);
void flame_action_set_state (GActionMap *actions, const char *name, GVariant *state);

/* A name from a profile as one line of bounded length. */
char *flame_shorten (const char *text);
