#include "gtk-viewer/canvas/flame-widgets.h"
#include "gtk-viewer/document/flame-tasks.h"
#include "libflame/flame-gtk.h"

#define DEFAULT_WIDTH 1100
#define DEFAULT_HEIGHT 620

static GtkWindow *the_window;

static void
on_unrealize (GtkWindow *window)
{
  if (the_window == window)
    the_window = NULL;
}

static GtkWindow *
create_window (void)
{
  GtkWindow *window = GTK_WINDOW (gtk_window_new ());
  GtkWidget *panel = flame_panel_new ();
  GtkEventController *keys = gtk_shortcut_controller_new ();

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

  /* "destroy" waits for the last reference, which may not be GTK's. */
  g_signal_connect (window, "unrealize", G_CALLBACK (on_unrealize), NULL);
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

  if (the_window == NULL)
    {
      /* So that the application's modal dialogs do not lock it. */
      g_autoptr (GtkWindowGroup) group = gtk_window_group_new ();

      the_window = create_window ();
      gtk_window_set_transient_for (the_window, parent);
      gtk_window_group_add_window (group, the_window);
    }

  gtk_window_present (the_window);
}
