/* The stub must not choose the program's GLib for it, so it links none, and loads the hooks only
 * once the program has one. That GLib may have come with dlopen(), out of RTLD_NEXT's sight, and
 * there may be several, as when Python loads an extension that carries a copy.
 *
 * Nothing here takes a lock of its own: any thread may fork, or come back in through GLib. */

#include "libflame/preload/flame-route.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>

#include "libflame/base/flame-message.h"
#include "libflame/preload/flame-segment.h"

#define MAX_COPIES 8
#define MAX_CALLERS 256

#define GLIB_SONAME "libglib-2.0.so.0"
#define GIO_SONAME "libgio-2.0.so.0"
#define HOOKS_NAME "libflame-preload-hooks.so"

/* No other library is likely to stand in for it, so its address tells copies of GLib apart. */
#define LANDMARK "g_main_context_default"

typedef struct
{
  gpointer landmark;
  FlameCalls plain;  /* filled as calls come */
  FlameCalls *calls; /* the hooks, once they are ready; until then NULL */
} Copy;

typedef struct
{
  guintptr start;
  guintptr end;
  Copy *copy;
} Caller;

typedef struct
{
  guint n_to_skip;
  char *path;
} NthObject;

FlameCalls *flame_route_for_all;

static Copy copies[MAX_COPIES];
static Caller callers[MAX_CALLERS];
static guint n_callers;

/* Looks in the library at @path and in those that it needs. */
static gpointer
find_in_library (const char *path, const char *name)
{
  void *handle = path[0] != '\0' ? dlopen (path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
  gpointer function;

  if (handle == NULL)
    return NULL;

  function = dlsym (handle, name);
  dlclose (handle);
  return flame_segment_is_ours (function) ? NULL : function;
}

static int
copy_nth_path (struct dl_phdr_info *object, size_t size, void *user_data)
{
  NthObject *nth = user_data;

  if (nth->n_to_skip-- > 0)
    return FALSE;

  nth->path = strdup (object->dlpi_name);
  return nth->path != NULL;
}

static gpointer
find_in_any_library (const char *name)
{
  gpointer function = NULL;

  /* One walk for each library, because dlopen() must not be called during a walk. */
  for (guint i = 0; function == NULL; i++)
    {
      NthObject nth = { i, NULL };

      if (!dl_iterate_phdr (copy_nth_path, &nth))
        break;
      function = find_in_library (nth.path, name);
      free (nth.path);
    }
  return function;
}

gpointer
flame_route_find_optional (const char *name, gconstpointer caller)
{
  gpointer function = dlsym (RTLD_NEXT, name);
  FlameSegment segment;

  if (function == NULL && flame_segment_find (caller, &segment))
    function = find_in_library (segment.path, name);
  dlerror ();
  return function;
}

/* The first place is the loader's own. The others are for when @caller misleads, as it does after a
 * tail call, and for a program that found the stub when it probed for GLib. */
static gpointer
find_function (const char *name, gconstpointer caller)
{
  gpointer function = flame_route_find_optional (name, caller);

  if (function == NULL)
    function = find_in_library (GLIB_SONAME, name);
  if (function == NULL)
    function = find_in_any_library (name);
  if (function == NULL && name[0] == 'g' && dlopen (GIO_SONAME, RTLD_LAZY) != NULL)
    function = find_in_library (GIO_SONAME, name);

  if (function == NULL)
    {
      flame_message ("%s was called, but no library has it", name);
      _exit (127);
    }

  dlerror ();
  return function;
}

gpointer
flame_route_resolve (gpointer member, const char *name, gconstpointer caller)
{
  int saved_errno = errno;
  gpointer function = find_function (name, caller);

  __atomic_store_n ((gpointer *) member, function, __ATOMIC_RELAXED);
  errno = saved_errno;
  return function;
}

/* The hooks need all of GLib's libraries, and must get them from where the program got one. */
static gboolean
load_rest_of_glib (gconstpointer landmark)
{
  static const char *const sonames[] = { "libgobject-2.0.so.0", "libgmodule-2.0.so.0", GIO_SONAME };

  for (guint i = 0; i < G_N_ELEMENTS (sonames); i++)
    if (dlopen (sonames[i], RTLD_LAZY | RTLD_NOLOAD) == NULL &&
        flame_segment_open_beside (landmark, sonames[i]) == NULL)
      return FALSE;
  return TRUE;
}

/* Returns NULL, or why this copy of GLib has to go without hooks. */
static const char *
load_hooks (Copy *copy)
{
  static FlameCalls hooked;
  const guint *minor_version = find_in_library (GLIB_SONAME, "glib_minor_version");
  __typeof__ (flame_preload_install) *install;
  void *hooks;

  if (find_in_library (GLIB_SONAME, LANDMARK) != copy->landmark)
    return "it uses a private copy of GLib";
  if (minor_version == NULL || G_ENCODE_VERSION (2, *minor_version) < GLIB_VERSION_MIN_REQUIRED)
    return "its GLib is too old";

  if (!load_rest_of_glib (copy->landmark) ||
      (hooks = flame_segment_open_beside (copies, HOOKS_NAME)) == NULL ||
      (install = dlsym (hooks, "flame_preload_install")) == NULL)
    return dlerror () ?: HOOKS_NAME " was not found";

#define RESOLVE(name) hooked.name = dlsym (RTLD_NEXT, #name) ?: find_in_library (GIO_SONAME, #name);
  FLAME_FOR_EACH_CALL (RESOLVE)
#undef RESOLVE

  install (&hooked);

  /* Publishes the table's members, and all that the hooks have set up. */
  __atomic_store_n (&copy->calls, &hooked, __ATOMIC_RELEASE);
  if (dlsym (RTLD_NEXT, LANDMARK) == copy->landmark)
    __atomic_store_n (&flame_route_for_all, &hooked, __ATOMIC_RELEASE);
  return NULL;
}

static void
greet_copy (Copy *copy)
{
  const char *setting = secure_getenv ("FLAME_PROFILER");
  const char *problem = setting != NULL && setting[0] != '\0' ? load_hooks (copy) : NULL;

  if (problem != NULL)
    flame_message ("cannot watch the sources and signals of %s: %s", program_invocation_short_name,
                   problem);
  dlerror ();
}

static Copy *
find_copy (gpointer landmark)
{
  for (Copy *copy = copies; copy < copies + MAX_COPIES; copy++)
    {
      gpointer found = NULL;

      /* Only claims the place: a copy is ready for use while it is all zeros. */
      if (__atomic_compare_exchange_n (&copy->landmark, &found, landmark, FALSE, __ATOMIC_RELAXED,
                                       __ATOMIC_RELAXED))
        greet_copy (copy);
      if (found == NULL || found == landmark)
        return copy;
    }
  return copies;
}

static Copy *
meet_caller (gconstpointer caller)
{
  int saved_errno = errno;
  Copy *copy = find_copy (find_function (LANDMARK, caller));
  FlameSegment segment = { .start = (guintptr) caller, .end = (guintptr) caller + 1 };
  guint i = __atomic_fetch_add (&n_callers, 1, __ATOMIC_RELAXED);

  flame_segment_find (caller, &segment);
  if (i < MAX_CALLERS)
    {
      callers[i].start = segment.start;
      callers[i].end = segment.end;
      __atomic_store_n (&callers[i].copy, copy, __ATOMIC_RELEASE); /* publishes the range */
    }

  errno = saved_errno;
  return copy;
}

static Copy *
recall_caller (gconstpointer caller)
{
  guint n_known = __atomic_load_n (&n_callers, __ATOMIC_RELAXED);

  for (guint i = 0; i < MIN (n_known, MAX_CALLERS); i++)
    {
      Copy *copy = __atomic_load_n (&callers[i].copy, __ATOMIC_ACQUIRE);

      if (copy != NULL && (guintptr) caller >= callers[i].start &&
          (guintptr) caller < callers[i].end)
        return copy;
    }
  return NULL;
}

FlameCalls *
flame_route_find_slowly (gconstpointer caller)
{
  Copy *copy = recall_caller (caller) ?: meet_caller (caller);

  return __atomic_load_n (&copy->calls, __ATOMIC_ACQUIRE) ?: &copy->plain;
}

/* A program that links GLib gets its hooks before it has threads, a sandbox or a new environment.
 */
__attribute__ ((constructor)) static void
greet_linked_copy (void)
{
  int saved_errno = errno;
  gpointer landmark = dlsym (RTLD_NEXT, LANDMARK);

  if (landmark != NULL)
    find_copy (landmark);
  dlerror ();
  errno = saved_errno;
}
