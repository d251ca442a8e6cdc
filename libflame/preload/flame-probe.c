/* Loads the probe into every program, whether or not it has GLib. */

#include "libflame/preload/flame-probe.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "libflame/base/flame-errno.h"
#include "libflame/capture/flame-atomic.h"
#include "libflame/preload/flame-segment.h"

#define PROBE_NAME "libflame-profiler-1.so.0"

static const FlameProbe *connected; /* publishes its members */

const FlameProbe *
flame_probe_get (void)
{
  return FLAME_ACQUIRE (connected);
}

static void *
open_probe (void)
{
  const char *setting = secure_getenv ("FLAME_PROFILER");

  if (setting == NULL || setting[0] == '\0')
    return NULL;

#ifdef FLAME_SANITIZED
  /* A sanitizer's library cannot be loaded late. */
  if (dlsym (RTLD_DEFAULT, "__sanitizer_print_stack_trace") == NULL)
    return NULL;
#endif

  /* A program that links it may have it from another place. */
  if (dlsym (RTLD_DEFAULT, "flame_is_enabled") != NULL)
    return dlopen (PROBE_NAME, RTLD_LAZY | RTLD_NOLOAD);
  return flame_segment_open_beside (&connected, "../" PROBE_NAME);
}

__attribute__ ((constructor (102))) static void
connect_probe (void)
{
  static FlameProbe probe;
  FLAME_KEEP_ERRNO ();
  void *library = open_probe ();
  gboolean is_whole = library != NULL;

#define FIND(name) is_whole = is_whole && (probe.name = dlsym (library, #name)) != NULL;
  FLAME_FOR_EACH_HOOK (FIND)
#undef FIND

  if (is_whole)
    FLAME_RELEASE (connected, &probe);
  dlerror ();
}
