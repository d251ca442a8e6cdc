/* Preloaded into an example, this stands in for its user: it waits until all of the windows are on
 * the screen, tells which of them show the panel, and closes them. */

#include <gtk/gtk.h>

static gboolean
close_windows (gpointer unused)
{
  g_autolist (GtkWindow) windows = NULL;

  if (!gtk_is_initialized ())
    return G_SOURCE_CONTINUE;

  windows = gtk_window_list_toplevels ();
  g_list_foreach (windows, (GFunc) g_object_ref, NULL);

  for (const GList *link = windows; link != NULL; link = link->next)
    if (gtk_widget_get_visible (link->data) && gtk_widget_get_width (link->data) == 0)
      return G_SOURCE_CONTINUE;

  for (const GList *link = windows; link != NULL; link = link->next)
    {
      GtkWidget *child = gtk_window_get_child (link->data);

      if (child != NULL && gtk_widget_get_mapped (child) &&
          g_str_equal (G_OBJECT_TYPE_NAME (child), "FlamePanel"))
        g_print ("a panel is shown\n");
    }

  g_list_foreach (windows, (GFunc) gtk_window_destroy, NULL);
  return G_SOURCE_CONTINUE;
}

__attribute__ ((constructor)) static void
at_launch (void)
{
  g_timeout_add (50, close_windows, NULL);
}
