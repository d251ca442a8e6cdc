/* Stalls in wrap_lines(), inlined into the timeout. Then moves the file that its argument names
 * over its own, as an upgrade does; or, given a second argument, does that first. */

#include <stdio.h>

#include "busy.h"

#ifndef TIMEOUT
#define TIMEOUT on_resize
#endif

static inline __attribute__ ((always_inline)) void
wrap_lines (void)
{
  BUSY ();
}

static gboolean
TIMEOUT (gpointer data)
{
  wrap_lines ();
  return G_SOURCE_REMOVE;
}

int
main (int argc, char **argv)
{
  if (argc == 3 && rename (argv[1], argv[0]) != 0)
    return 1;

  g_timeout_add (1, TIMEOUT, NULL);
  run_timeouts ();
  return argc == 2 && rename (argv[1], argv[0]) != 0;
}
