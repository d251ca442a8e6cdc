/* The entry point of the hooks, and those that tell the recorder that a main loop is near. */

#include "libflame/preload/flame-features.h"

FlameCalls flame_real;

static void
hook_main_loop_run (GMainLoop *loop)
{
  flame_hooks_attach ();
  flame_real.g_main_loop_run (loop);
}

static gboolean
hook_main_context_iteration (GMainContext *context, gboolean may_block)
{
  flame_hooks_attach ();
  return flame_real.g_main_context_iteration (context, may_block);
}

static gboolean
hook_main_context_prepare (GMainContext *context, int *priority)
{
  flame_hooks_attach ();
  return flame_real.g_main_context_prepare (context, priority);
}

/* Language bindings look GLib's functions up in the library itself, and so go round the stub. */
static gboolean
hook_module_symbol (GModule *module, const char *symbol_name, gpointer *symbol)
{
  if (symbol_name != NULL && g_str_has_prefix (symbol_name, "g_main_"))
    flame_hooks_attach ();
  return flame_real.g_module_symbol (module, symbol_name, symbol);
}

/* May run in a constructor, so nothing here makes the default main context. */
void
flame_preload_install (FlameCalls *calls)
{
  if (!flame_macro_enabled)
    return;

  flame_real = *calls;
  calls->g_main_loop_run = hook_main_loop_run;
  calls->g_main_context_iteration = hook_main_context_iteration;
  calls->g_main_context_prepare = hook_main_context_prepare;
  calls->g_module_symbol = hook_module_symbol;

  if (flame_hooks_are_wanted ())
    {
      flame_dispatches_install (calls);
      flame_tasks_install (calls);
      flame_emissions_install (calls);
      flame_handlers_install (calls);
    }

  flame_toolkit_install (calls);
}
