/* The GTK work of bench-automatic.py: scrolls and resizes a long list for as many frames as each
 * line of input says, and prints the process's CPU time for one, in nanoseconds. In between it is
 * an idle window. */

#include <glib-unix.h>
#include <gtk/gtk.h>

#define N_ROWS 10000

static GtkWidget *scroller;
static gint64 start_ns;
static int n_frames, n_frames_left;
static gboolean is_done;

static gint64
get_cpu_ns (void)
{
  struct timespec now;

  clock_gettime (CLOCK_PROCESS_CPUTIME_ID, &now);
  return now.tv_sec * G_GINT64_CONSTANT (1000000000) + now.tv_nsec;
}

static void
on_setup (GtkListItemFactory *factory, GtkListItem *item)
{
  GtkWidget *row = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6);

  gtk_box_append (GTK_BOX (row), gtk_check_button_new ());
  gtk_box_append (GTK_BOX (row), gtk_label_new (NULL));
  gtk_list_item_set_child (item, row);
}

static void
on_bind (GtkListItemFactory *factory, GtkListItem *item)
{
  gtk_label_set_label (GTK_LABEL (gtk_widget_get_last_child (gtk_list_item_get_child (item))),
                       gtk_string_object_get_string (gtk_list_item_get_item (item)));
}

static GtkWidget *
make_list (void)
{
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();
  GtkStringList *rows = gtk_string_list_new (NULL);

  for (int i = 0; i < N_ROWS; i++)
    gtk_string_list_take (rows, g_strdup_printf ("Row %d of a long list", i));

  g_signal_connect (factory, "setup", G_CALLBACK (on_setup), NULL);
  g_signal_connect (factory, "bind", G_CALLBACK (on_bind), NULL);
  return gtk_list_view_new (GTK_SELECTION_MODEL (gtk_no_selection_new (G_LIST_MODEL (rows))),
                            factory);
}

static gboolean
on_tick (GtkWidget *widget, GdkFrameClock *clock, gpointer unused)
{
  static int step;

  if (n_frames_left-- == 0)
    {
      g_print ("%" G_GINT64_FORMAT "\n", (get_cpu_ns () - start_ns) / n_frames);
      return G_SOURCE_REMOVE;
    }

  step++;
  gtk_adjustment_set_value (gtk_scrolled_window_get_vadjustment (GTK_SCROLLED_WINDOW (scroller)),
                            step % 1000 * 120);
  gtk_widget_set_margin_end (scroller, step % 10 * 10);
  gtk_widget_set_margin_bottom (scroller, step % 10 * 10);
  return G_SOURCE_CONTINUE;
}

static gboolean
on_input (int fd, GIOCondition condition, gpointer unused)
{
  char line[32] = "";

  is_done = read (fd, line, sizeof line - 1) <= 0;
  if (is_done)
    return G_SOURCE_REMOVE;

  n_frames = n_frames_left = MAX (g_ascii_strtoll (line, NULL, 10), 1);
  start_ns = get_cpu_ns ();
  gtk_widget_add_tick_callback (scroller, on_tick, NULL, NULL);
  return G_SOURCE_CONTINUE;
}

int
main (void)
{
  GtkWindow *window;

  gtk_init ();
  scroller = gtk_scrolled_window_new ();
  gtk_scrolled_window_set_child (GTK_SCROLLED_WINDOW (scroller), make_list ());

  window = GTK_WINDOW (gtk_window_new ());
  gtk_window_set_default_size (window, 400, 480);
  gtk_window_set_child (window, scroller);
  gtk_window_present (window);

  g_unix_fd_add (STDIN_FILENO, G_IO_IN | G_IO_HUP, on_input, NULL);
  while (!is_done)
    g_main_context_iteration (NULL, TRUE);
  return EXIT_SUCCESS;
}
