/* Tells the hooks when a library may go, since the next one may be loaded at the same address.
 * dlopen() is left alone: where it searches depends on who calls it. */

#include "libflame/preload/flame-unloading.h"

#include <dlfcn.h>

void (*flame_preload_on_unload) (gboolean is_over);

int
dlclose (void *handle)
{
  static __typeof__ (dlclose) *next;

  /* Neither pointer publishes anything but code. */
  void (*notify) (gboolean) = __atomic_load_n (&flame_preload_on_unload, __ATOMIC_RELAXED);
  __typeof__ (dlclose) *real = __atomic_load_n (&next, __ATOMIC_RELAXED);
  int result;

  if (real == NULL)
    __atomic_store_n (&next, real = dlsym (RTLD_NEXT, "dlclose"), __ATOMIC_RELAXED);

  if (notify != NULL)
    notify (FALSE);
  result = real (handle);
  if (notify != NULL)
    notify (TRUE);
  return result;
}
