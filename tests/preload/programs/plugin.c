/* Built twice: against GLib, and against private-glib.c. */

#include <glib.h>

const char *plugin_run (void);

static gboolean
dispatch_in_plugin (GSource *source, GSourceFunc callback, gpointer user_data)
{
  return G_SOURCE_REMOVE;
}

const char *
plugin_run (void)
{
  static GSourceFuncs table = { .dispatch = dispatch_in_plugin };
  GSource *source = g_source_new (&table, sizeof (GSource));

  if (source == NULL)
    return "served by the private copy";

#ifndef WITH_PRIVATE_GLIB
  g_source_set_ready_time (source, 0);
  g_source_attach (source, NULL);
  g_source_unref (source);
  g_main_context_iteration (NULL, FALSE);
#endif
  return "served by GLib";
}
