/* A panel in a window of its own. */

#include "gtk-viewer/canvas/flame-widgets.h"
#include "gtk-viewer/document/flame-tasks.h"
#include "libflame/flame-gtk.h"

#define DEFAULT_WIDTH 1100
#define DEFAULT_HEIGHT 620

#define PRESENTED_KEY "flame-presented"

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

static GtkWindow *
create_window (GtkWindow *parent)
{
  g_autoptr (GtkWindowGroup) group = gtk_window_group_new ();
  GtkWindow *window = GTK_WINDOW (gtk_window_new ());
  GtkWidget *panel = flame_panel_new ();
  GtkEventController *keys = gtk_shortcut_controller_new ();

  g_object_set_data (G_OBJECT (window), PRESENTED_KEY, window);
  gtk_window_set_transient_for (window, parent);
  gtk_window_set_title (window, _ ("Flame Profiler"));
  gtk_window_set_default_size (window, DEFAULT_WIDTH, DEFAULT_HEIGHT);
  gtk_window_set_destroy_with_parent (window, TRUE);
  gtk_window_set_child (window, panel);
  gtk_widget_grab_focus (panel);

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
 * @parent: (nullable): the window to stay above, and to be closed with
 *
 * Shows a panel for this process's recording in a window of its own, or raises that window if it is
 * already open. Closing it does not stop the recording.
 */
void
flame_panel_present (GtkWindow *parent)
{
  FLAME_PROFILER_SCOPE ();

  g_return_if_fail (parent == NULL || GTK_IS_WINDOW (parent));

  gtk_window_present (find_window () ?: create_window (parent));
}
