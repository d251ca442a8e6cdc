/* Notices interpreters and their bindings as they are loaded. */

#include "libflame/preload/flame-bindings.h"

#include <dlfcn.h>
#include <link.h>

#include "libflame/base/flame-errno.h"
#include "libflame/capture/flame-atomic.h"
#include "libflame/preload/flame-imports.h"
#include "libflame/preload/flame-python.h"

typedef struct
{
  const char *prefix; /* of its library's file */
  gboolean (*install) (const char *path);
  char *path;
  gboolean names_callbacks; /* publishes the path */
} Binding;

static Binding bindings[] = {
  { "_gi.cpython-", flame_pygobject_install },
  { "libgjs.so", flame_gjs_install },
};

static int
count_loads (struct dl_phdr_info *object, size_t size, void *n_loads)
{
  *(guint *) n_loads = object->dlpi_adds;
  return TRUE;
}

/* A thread that finds another at work does not wait: either may be inside the loader. */
void
flame_bindings_install (void)
{
  static guint n_seen;
  static int is_busy;
  FLAME_KEEP_ERRNO ();
  guint n_loads = 0;

  dl_iterate_phdr (count_loads, &n_loads);
  if (n_loads == FLAME_LOAD (n_seen) || !g_atomic_int_compare_and_exchange (&is_busy, FALSE, TRUE))
    return;

  FLAME_STORE (n_seen, n_loads);
  flame_preload_find_python ();
  for (Binding *binding = bindings; binding < bindings + G_N_ELEMENTS (bindings); binding++)
    if (binding->path == NULL && (binding->path = flame_imports_find_library (binding->prefix)))
      FLAME_RELEASE (binding->names_callbacks, binding->install (binding->path));

  dlerror ();
  g_atomic_int_set (&is_busy, FALSE);
}

gboolean
flame_bindings_will_name (const char *path, gboolean is_slot)
{
  for (Binding *binding = bindings; binding < bindings + G_N_ELEMENTS (bindings); binding++)
    if (FLAME_ACQUIRE (binding->names_callbacks) &&
        (path == NULL || (is_slot && g_str_equal (path, binding->path))))
      return TRUE;
  return FALSE;
}
