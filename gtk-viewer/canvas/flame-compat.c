/* Every difference between the versions of GTK that are supported. */

#include "gtk-viewer/canvas/flame-compat.h"

#include <glib/gi18n-lib.h>

#include "gtk-viewer/document/flame-tasks.h"

#define CHOICE_ID "choice"

void
flame_compat_get_color (GtkWidget *widget, GdkRGBA *color)
{
#if GTK_CHECK_VERSION(4, 10, 0)
  gtk_widget_get_color (widget, color);
#else
  gtk_style_context_get_color (gtk_widget_get_style_context (widget), color);
#endif
}

void
flame_compat_get_accent (GtkWidget *widget, GdkRGBA *color)
{
  /* Deprecated since 4.10, with no other way to ask a theme for a named colour. */
  G_GNUC_BEGIN_IGNORE_DEPRECATIONS
  GtkStyleContext *context = gtk_widget_get_style_context (widget);

  if (!gtk_style_context_lookup_color (context, "theme_selected_bg_color", color))
    gdk_rgba_parse (color, "#3584e4");
  G_GNUC_END_IGNORE_DEPRECATIONS
}

void
flame_compat_announce (GtkWidget *widget, const char *text)
{
#if GTK_CHECK_VERSION(4, 14, 0)
  g_autoptr (GtkATContext) context = gtk_accessible_get_at_context (GTK_ACCESSIBLE (widget));

  /* GTK's test backend cannot announce, and crashes when asked to. */
  if (context != NULL && !g_str_equal (G_OBJECT_TYPE_NAME (context), "GtkTestATContext"))
    gtk_accessible_announce (GTK_ACCESSIBLE (widget), text,
                             GTK_ACCESSIBLE_ANNOUNCEMENT_PRIORITY_MEDIUM);
#endif
}

/* Deprecated since 4.10, but GtkFileDialog can neither offer a choice nor tell the chosen filter.
 */
G_GNUC_BEGIN_IGNORE_DEPRECATIONS

static void
on_response (GtkNativeDialog *dialog, int response, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  GtkFileChooser *chooser = GTK_FILE_CHOOSER (dialog);
  GFile *file = response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_file (chooser) : NULL;

  g_task_set_task_data (task, g_strdup (gtk_file_chooser_get_choice (chooser, CHOICE_ID)), g_free);
  g_task_return_pointer (task, file, file != NULL ? g_object_unref : NULL);
  g_object_unref (dialog);
}

void
flame_compat_choose_file (GtkWidget *widget,
                          const char *title,
                          const FlameSaveOptions *options,
                          GAsyncReadyCallback callback,
                          gpointer user_data)
{
  GtkWindow *parent = GTK_WINDOW (gtk_widget_get_ancestor (widget, GTK_TYPE_WINDOW));
  GTask *task = flame_task_new (widget, NULL, callback, user_data);
  GtkFileChooserNative *dialog = gtk_file_chooser_native_new (
      title, parent, options != NULL ? GTK_FILE_CHOOSER_ACTION_SAVE : GTK_FILE_CHOOSER_ACTION_OPEN,
      NULL, NULL);
  GtkFileChooser *chooser = GTK_FILE_CHOOSER (dialog);

  if (options != NULL)
    {
      g_autoptr (GtkFileFilter) filter = gtk_file_filter_new ();

      /* Beside a choice, GTK shows its list of filters even if that is empty. */
      gtk_file_filter_set_name (filter, _ ("All Files"));
      gtk_file_filter_add_pattern (filter, "*");
      gtk_file_chooser_add_filter (chooser, filter);
      gtk_file_chooser_set_current_name (chooser, options->name);
      gtk_file_chooser_add_choice (chooser, CHOICE_ID, options->question, options->ids,
                                   options->labels);
      gtk_file_chooser_set_choice (chooser, CHOICE_ID, options->ids[0]);
    }

  g_signal_connect (dialog, "response", G_CALLBACK (on_response), task);
  gtk_native_dialog_set_modal (GTK_NATIVE_DIALOG (dialog), TRUE);
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (dialog));
}

G_GNUC_END_IGNORE_DEPRECATIONS

GFile *
flame_compat_choose_file_finish (GAsyncResult *result, const char **answer)
{
  if (answer != NULL)
    *answer = g_task_get_task_data (G_TASK (result));
  return g_task_propagate_pointer (G_TASK (result), NULL);
}
