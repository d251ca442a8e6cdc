/* Stands for the copy of GLib that a Python wheel or a Node.js add-on carries under another name.
 */

#include <glib.h>

GMainContext *
g_main_context_default (void)
{
  return NULL;
}

GSource *
g_source_new (GSourceFuncs *source_funcs, guint struct_size)
{
  return NULL;
}
