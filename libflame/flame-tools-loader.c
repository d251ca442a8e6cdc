/* Finds and loads the tools for the probe, and GLib for the public calls that need it. */

#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

#include "libflame/base/flame-errno.h"
#include "libflame/base/flame-message.h"
#include "libflame/flame-error.h"
#include "libflame/flame-tools.h"
#include "libflame/record/flame-glib.h"

#define TOOLS_NAME "libflame-tools.so"

static const FlameTools *tools;

static gboolean
fail (const char *path, GError **error)
{
  flame_glib_load ()->g_set_error (error, FLAME_ERROR, FLAME_ERROR_UNSUPPORTED,
                                   "Cannot read or write “%s”: " TOOLS_NAME " is missing", path);
  return FALSE;
}

static GType
get_no_type (void)
{
  return G_TYPE_OBJECT;
}

static FlameProfile *
load_nothing (const char *path, GError **error)
{
  fail (path, error);
  return NULL;
}

static gboolean
save_nothing (FlameProfile *profile, const char *path, GError **error)
{
  return fail (path, error);
}

/* A program that will unreference the result has GObject, and gets a plain object. */
static FlameProfile *
collect_nothing (gpointer *collector, FlameSession *session, const FlameOwnCapture *own)
{
  __typeof__ (g_object_new) *new_object = dlsym (RTLD_DEFAULT, "g_object_new");

  return new_object != NULL ? new_object (G_TYPE_OBJECT, NULL) : NULL;
}

/* It lies in a folder beside the probe once installed, and right beside it in the build tree. The
 * loader knows the probe's folder as an absolute path, even if the program has moved since. */
static void *
open_library (void)
{
  char directory[PATH_MAX] = "";
  char *name;
  Dl_info probe;

  if (dladdr (&tools, &probe) != 0)
#ifdef FLAME_LACKS_RTLD_DI_ORIGIN
    snprintf (directory, sizeof directory, "%.*s",
              (int) (basename (probe.dli_fname) - probe.dli_fname), probe.dli_fname);
#else
    dlinfo (dlopen (probe.dli_fname, RTLD_LAZY | RTLD_NOLOAD), RTLD_DI_ORIGIN, directory);
#endif

  name = directory + strlen (directory);
  snprintf (name, directory + PATH_MAX - name, "/" TOOLS_NAME);
  if (access (directory, F_OK) != 0)
    snprintf (name, directory + PATH_MAX - name, "/flame-profiler-1/" TOOLS_NAME);
  return dlopen (directory, RTLD_LAZY);
}

static const FlameTools *
load_tools (void)
{
  static const FlameTools stand_ins = { 0, get_no_type, load_nothing, save_nothing,
                                        .collect = collect_nothing };
  static int has_complained;
  FLAME_KEEP_ERRNO ();
  void *library = open_library ();
  const FlameTools *table = library != NULL ? dlsym (library, "flame_tools_table") : NULL;

  if (table != NULL && table->magic == FLAME_CAPTURE_MAGIC)
    return table;

  if (g_atomic_int_compare_and_exchange (&has_complained, FALSE, TRUE))
    flame_message ("profiles cannot be made, read or written; install flame-profiler again: %s",
                   dlerror () ?: TOOLS_NAME " is of another version");
  return &stand_ins;
}

/* Threads that come at once each load it, which is harmless. A lock here could deadlock with the
 * loader's, if one of them were in a library's constructor. */
const FlameTools *
flame_tools_get (void)
{
  if (g_atomic_pointer_get (&tools) == NULL)
    g_atomic_pointer_set (&tools, load_tools ());
  return g_atomic_pointer_get (&tools);
}

GType
flame_profile_get_type (void)
{
  return flame_tools_get ()->get_profile_type ();
}

/* GLib's macros for checking arguments and for defining the error's domain call these two. */

void
g_return_if_fail_warning (const char *log_domain,
                          const char *pretty_function,
                          const char *expression)
{
  flame_glib_load ()->g_return_if_fail_warning (log_domain, pretty_function, expression);
}

GQuark
g_quark_from_static_string (const char *string)
{
  return flame_glib_load ()->g_quark_from_static_string (string);
}
