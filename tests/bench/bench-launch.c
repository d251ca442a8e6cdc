/* The smallest GLib program. With FLAME_DISABLE it is built without the profiler. */

#include "libflame/flame.h"

int
main (void)
{
  FLAME_PROFILE_FUNCTION ();

  return g_getenv ("HOME") == g_getenv ("PATH");
}
