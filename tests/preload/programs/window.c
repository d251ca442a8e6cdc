/* Builds with GTK 3 and GTK 4, and knows nothing of the profiler.
 *
 *   window stall   changes a label whose handler blocks, draws a slow frame, and exits
 *   window wait    tells of new windows and of the key F12, until standard input ends */

#include <dlfcn.h>
#include <glib-unix.h>
#include <gtk/gtk.h>

static gboolean is_done;

static void
on_label_changed (void)
{
  g_usleep (80000);
}

static gboolean
on_slow_tick (GtkWidget *label, GdkFrameClock *clock, gpointer unused)
{
  g_usleep (40000);
  is_done = TRUE;
  return G_SOURCE_REMOVE;
}

static void
on_timeout (gpointer label)
{
  gtk_label_set_label (label, "after");
  gtk_widget_add_tick_callback (label, on_slow_tick, NULL, NULL);
}

static gboolean
on_first_tick (GtkWidget *label, GdkFrameClock *clock, gpointer should_stall)
{
  if (should_stall)
    g_timeout_add_once (10, on_timeout, label);
  g_print ("shown\n");
  return G_SOURCE_REMOVE;
}

static gboolean
on_input_ended (int fd, GIOCondition condition, gpointer unused)
{
  is_done = TRUE;
  return G_SOURCE_REMOVE;
}

#if GTK_MAJOR_VERSION == 4

static gboolean
on_key_pressed (GtkEventControllerKey *controller, guint keyval)
{
  if (keyval == GDK_KEY_F12)
    g_print ("the program got the key\n");
  return TRUE;
}

static void
on_windows_changed (GListModel *windows)
{
  g_print ("%u windows\n", g_list_model_get_n_items (windows));
}

static GtkWidget *
make_window (GtkWidget **label)
{
  GtkEventController *keys = gtk_event_controller_key_new ();
  GtkWidget *window;

  gtk_init ();
  window = gtk_window_new ();
  *label = gtk_label_new ("before");
  gtk_window_set_child (GTK_WINDOW (window), *label);

  g_signal_connect (keys, "key-pressed", G_CALLBACK (on_key_pressed), NULL);
  gtk_widget_add_controller (window, keys);
  g_signal_connect (gtk_window_get_toplevels (), "items-changed", G_CALLBACK (on_windows_changed),
                    NULL);
  return window;
}

#else

static GtkWidget *
make_window (GtkWidget **label)
{
  GtkWidget *window;

  gtk_init (NULL, NULL);
  window = gtk_window_new (GTK_WINDOW_TOPLEVEL);
  *label = gtk_label_new ("before");
  gtk_container_add (GTK_CONTAINER (window), *label);
  gtk_widget_show (*label);
  return window;
}

#endif

int
main (int argc, char **argv)
{
  gboolean should_stall = g_strcmp0 (argv[1], "stall") == 0;
  GtkWidget *label;
  GtkWidget *window = make_window (&label);

  g_signal_connect (label, "notify::label", on_label_changed, NULL);
  gtk_widget_add_tick_callback (label, on_first_tick, GINT_TO_POINTER (should_stall), NULL);
  if (!should_stall)
    g_unix_fd_add (STDIN_FILENO, G_IO_IN | G_IO_HUP, on_input_ended, NULL);

  gtk_window_set_title (GTK_WINDOW (window), "subject");
  gtk_window_present (GTK_WINDOW (window));
  while (!is_done)
    g_main_context_iteration (NULL, TRUE);

  g_print ("GTK 4: %d\n", dlopen ("libgtk-4.so.1", RTLD_LAZY | RTLD_NOLOAD) != NULL);
  return EXIT_SUCCESS;
}
