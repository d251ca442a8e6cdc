/* Finds the program's GLib. */

#include "libflame/record/flame-glib.h"

#include <dlfcn.h>

#include "libflame/base/flame-errno.h"
#include "libflame/capture/flame-atomic.h"

static const FlameGlib *found; /* publishes its members */

const FlameGlib *
flame_glib_get (void)
{
  return FLAME_ACQUIRE (found);
}

/* Threads that come at once store the same values. */
static const FlameGlib *
open_glib (int flags)
{
  static FlameGlib glib;
  FLAME_KEEP_ERRNO ();
  void *library = flame_glib_get () == NULL ? dlopen ("libglib-2.0.so.0", RTLD_LAZY | flags) : NULL;
  gboolean is_whole = library != NULL;

#define FIND(name) is_whole = is_whole && (glib.name = dlsym (library, #name)) != NULL;
  FLAME_FOR_EACH_GLIB_FUNCTION (FIND)
#undef FIND

  if (is_whole)
    {
      glib.library = library;
      FLAME_RELEASE (found, &glib);
    }
  else if (flame_glib_get () == NULL)
    dlerror ();
  return flame_glib_get ();
}

const FlameGlib *
flame_glib_find (void)
{
  return open_glib (RTLD_NOLOAD);
}

const FlameGlib *
flame_glib_load (void)
{
  return open_glib (0);
}
