/* Recognises the functions that run an event loop. */

#include "libflame/record/stacks/flame-loop-functions.h"

#include <dlfcn.h>

#include "libflame/capture/flame-atomic.h"
#include "libflame/record/flame-glib.h"

static const char *const names[] = {
  "g_main_loop_run",
  "g_main_context_iteration",
  "g_main_context_prepare",
  "g_main_context_check",
  "g_main_context_dispatch",
  "g_main_context_pending",
  "uv_run",
  "_ZN10QEventLoop4execE6QFlagsINS_17ProcessEventsFlagEE",
};

static guintptr functions[G_N_ELEMENTS (names)];
static gboolean has_others;

void
flame_loop_functions_find (void)
{
  const FlameGlib *glib = flame_glib_get ();

  /* GLib's are looked up in the library itself, since the preload module stands in for them. */
  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    if (names[i][0] == 'g')
      FLAME_STORE (functions[i], glib != NULL ? (guintptr) dlsym (glib->library, names[i]) : 0);
    else
      {
        FLAME_STORE (functions[i], (guintptr) dlsym (RTLD_DEFAULT, names[i]));
        has_others |= functions[i] != 0;
      }
  dlerror ();
}

gboolean
flame_loop_functions_contain (guintptr function)
{
  for (guint i = 0; i < G_N_ELEMENTS (functions); i++)
    if (function == FLAME_LOAD (functions[i]))
      return TRUE;
  return FALSE;
}

gboolean
flame_loop_functions_have_others (void)
{
  return has_others;
}
