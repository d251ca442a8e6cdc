/* Gives every window of an unchanged program the key that opens the panel. */

#include "gtk-viewer/toolkit/flame-shortcut.h"

#include "libflame/flame-gtk.h"

static gboolean
on_shortcut (GtkWidget *window, GVariant *arguments, gpointer user_data)
{
  flame_panel_present (GTK_WINDOW (window));
  return TRUE;
}

static void
add_shortcut (GtkWidget *window)
{
  GtkEventController *controller = gtk_shortcut_controller_new ();
  GtkShortcutTrigger *trigger =
      gtk_keyval_trigger_new (GDK_KEY_F12, GDK_CONTROL_MASK | GDK_SHIFT_MASK);
  GtkShortcutAction *action = gtk_callback_action_new (on_shortcut, NULL, NULL);

  /* A terminal or an editor would take the key before it came back up to the window. */
  gtk_event_controller_set_propagation_phase (controller, GTK_PHASE_CAPTURE);
  gtk_shortcut_controller_add_shortcut (GTK_SHORTCUT_CONTROLLER (controller),
                                        gtk_shortcut_new (trigger, action));
  gtk_widget_add_controller (window, controller);
}

static void
on_windows_changed (GListModel *windows, guint position, guint n_removed, guint n_added)
{
  for (guint i = position; i < position + n_added; i++)
    {
      g_autoptr (GtkWidget) window = g_list_model_get_item (windows, i);

      add_shortcut (window);
    }
}

void
flame_shortcut_install (void)
{
  GListModel *windows = gtk_window_get_toplevels ();

  on_windows_changed (windows, 0, 0, g_list_model_get_n_items (windows));
  g_signal_connect (windows, "items-changed", G_CALLBACK (on_windows_changed), NULL);
}
