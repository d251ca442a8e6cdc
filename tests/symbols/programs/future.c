/* Looks like a Python that has not been released. */

#include "busy.h"

const unsigned long Py_Version = 0x036300f0;
char PyCode_Type[1];

static gboolean
evaluate (gpointer data)
{
  BUSY ();
  return G_SOURCE_REMOVE;
}

int
main (void)
{
  g_timeout_add (1, evaluate, NULL);
  run_timeouts ();
  return 0;
}
