/* An application that has not heard of the profiler. The tests make the README's changes to it. */

#include <gtk/gtk.h>

static void
on_activate (GtkApplication *app)
{
  GtkWindow *window = GTK_WINDOW (gtk_application_window_new (app));

  gtk_window_set_child (window, gtk_label_new ("Hello"));
  gtk_window_present (window);
}

int
main (int argc, char **argv)
{
  g_autoptr (GtkApplication) app = gtk_application_new (NULL, G_APPLICATION_DEFAULT_FLAGS);

  g_signal_connect (app, "activate", G_CALLBACK (on_activate), NULL);
  return g_application_run (G_APPLICATION (app), argc, argv);
}
