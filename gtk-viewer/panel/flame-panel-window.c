/* A panel in a window of its own. */

#include "gtk-viewer/canvas/flame-widgets.h"
#include "gtk-viewer/document/flame-tasks.h"
#include "gtk-viewer/panel/flame-panel-files.h"
#include "gtk-viewer/panel/flame-panel-private.h"

#define DEFAULT_WIDTH 1100
#define DEFAULT_HEIGHT 620

#define PRESENTED_KEY "flame-presented"

static gboolean
on_close_request (FlamePanel *panel)
{
  FLAME_PROFILER_SCOPE ();

  panel->closes_window = panel->n_exports > 0;
  if (panel->closes_window)
    flame_activity_bar_tell (panel->activity_bar,
                             _ ("The window will close when the export is done."));
  return panel->closes_window;
}

static void
on_exported (FlamePanel *panel, const char *path, const GError *error, GtkWindow *window)
{
  if (error != NULL && !g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    panel->closes_window = FALSE;
  if (panel->closes_window && panel->n_exports == 0)
    gtk_window_close (window);
}

void
flame_panel_fill_window (FlamePanel *self, GtkWindow *window)
{
  gtk_window_set_child (window, GTK_WIDGET (self));
  gtk_widget_grab_focus (GTK_WIDGET (self));
  g_signal_connect_object (window, "close-request", G_CALLBACK (on_close_request), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self, "exported", G_CALLBACK (on_exported), window, 0);
}

/* GTK's list of windows owns it, and drops it when it is closed. */
static GtkWindow *
find_window (void)
{
  g_autoptr (GList) windows = gtk_window_list_toplevels ();

  for (GList *l = windows; l != NULL; l = l->next)
    if (g_object_get_data (l->data, PRESENTED_KEY) != NULL)
      return l->data;

  return NULL;
}

/* Not as a transient, which could not go behind the application. It still has to go with its
 * parent, or it would keep alive a program that runs for as long as there are windows. */
static void
follow_parent (GtkWindow *window, GtkWindow *parent)
{
  gtk_window_set_display (window, gtk_widget_get_display (GTK_WIDGET (parent)));
  g_signal_connect_object (parent, "destroy", G_CALLBACK (gtk_window_destroy), window,
                           G_CONNECT_SWAPPED);

  /* A closed window that something still refers to is only unrealized. */
  g_signal_connect_object (parent, "unrealize", G_CALLBACK (gtk_window_destroy), window,
                           G_CONNECT_SWAPPED);
}

static GtkWindow *
create_window (GtkWindow *parent)
{
  g_autoptr (GtkWindowGroup) group = gtk_window_group_new ();
  GtkWindow *window = GTK_WINDOW (gtk_window_new ());
  GtkEventController *keys = gtk_shortcut_controller_new ();

  g_object_set_data (G_OBJECT (window), PRESENTED_KEY, window);
  gtk_window_set_title (window, _ ("Flame Profiler"));
  gtk_window_set_default_size (window, DEFAULT_WIDTH, DEFAULT_HEIGHT);
  if (parent != NULL)
    follow_parent (window, parent);
  flame_panel_fill_window (FLAME_PANEL (flame_panel_new ()), window);

  gtk_shortcut_controller_add_shortcut (
      GTK_SHORTCUT_CONTROLLER (keys),
      gtk_shortcut_new (gtk_keyval_trigger_new (GDK_KEY_w, GDK_CONTROL_MASK),
                        gtk_named_action_new ("window.close")));
  gtk_widget_add_controller (GTK_WIDGET (window), keys);

  /* In a group of its own, the application's modal dialogs do not lock it. */
  gtk_window_group_add_window (group, window);
  return window;
}

/**
 * flame_panel_present:
 * @parent: (nullable): the window to be closed with
 *
 * Shows a panel for this process's recording in an ordinary window of its own, or raises that
 * window if it is already open. Closing it does not stop the recording.
 */
void
flame_panel_present (GtkWindow *parent)
{
  FLAME_PROFILER_SCOPE ();

  g_return_if_fail (parent == NULL || GTK_IS_WINDOW (parent));

  gtk_window_present (find_window () ?: create_window (parent));
}
