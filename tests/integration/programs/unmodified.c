/* Emits one signal, which only the preload module can see. */

#include <gio/gio.h>

static void
on_cancelled (GCancellable *cancellable, gpointer unused)
{
  g_print ("cancelled\n");
}

int
main (void)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();

  g_signal_connect (cancellable, "cancelled", G_CALLBACK (on_cancelled), NULL);
  g_signal_emit_by_name (cancellable, "cancelled");
  return 0;
}
