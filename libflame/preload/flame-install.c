/* The entry point of the hooks, and those that tell the recorder when a main loop runs. */

#include "libflame/preload/flame-bindings.h"
#include "libflame/preload/flame-features.h"

FlameCalls flame_real;

static inline void
leave_loop (const int *unused)
{
  flame_hooks_leave_loop ();
}

/* Until the end of the block, a main loop may be at work. */
#define IN_LOOP()        \
  flame_hooks_attach (); \
  __attribute__ ((cleanup (leave_loop), unused)) const int in_loop = TRUE

static void
hook_main_loop_run (GMainLoop *loop)
{
  IN_LOOP ();

  flame_real.g_main_loop_run (loop);
}

static gboolean
hook_main_context_iteration (GMainContext *context, gboolean may_block)
{
  IN_LOOP ();

  return flame_real.g_main_context_iteration (context, may_block);
}

static gboolean
hook_main_context_pending (GMainContext *context)
{
  IN_LOOP ();

  return flame_real.g_main_context_pending (context);
}

/* These three are for a program that drives the context from a loop of its own. */

static gboolean
hook_main_context_prepare (GMainContext *context, int *priority)
{
  IN_LOOP ();

  return flame_real.g_main_context_prepare (context, priority);
}

static gboolean
hook_main_context_check (GMainContext *context, int max_priority, GPollFD *fds, int n_fds)
{
  gboolean is_ready = flame_real.g_main_context_check (context, max_priority, fds, n_fds);

  if (!is_ready)
    flame_hooks_leave_loop ();
  return is_ready;
}

static void
hook_main_context_dispatch (GMainContext *context)
{
  IN_LOOP ();

  flame_real.g_main_context_dispatch (context);
}

/* Language bindings look GLib's functions up in the library itself, and so go round the stub. */
static gboolean
hook_module_symbol (GModule *module, const char *symbol_name, gpointer *symbol)
{
  if (symbol_name != NULL && g_str_has_prefix (symbol_name, "g_main_"))
    flame_hooks_attach ();
  flame_bindings_install ();
  return flame_real.g_module_symbol (module, symbol_name, symbol);
}

/* May run in a constructor, so nothing here makes the default main context. */
void
flame_preload_install (FlameCalls *calls)
{
  flame_hooks_greet ();
  if (!flame_macro_enabled)
    return;

  flame_real = *calls;
  calls->g_main_loop_run = hook_main_loop_run;
  calls->g_main_context_iteration = hook_main_context_iteration;
  calls->g_main_context_prepare = hook_main_context_prepare;
  calls->g_main_context_pending = hook_main_context_pending;
  calls->g_main_context_check = hook_main_context_check;
  calls->g_main_context_dispatch = hook_main_context_dispatch;
  calls->g_module_symbol = hook_module_symbol;

  if (flame_hooks_are_wanted ())
    {
      flame_dispatches_install (calls);
      flame_tasks_install (calls);
      flame_emissions_install (calls);
      flame_handlers_install (calls);
      flame_property_bindings_install (calls);
    }

  flame_toolkit_install (calls);
  flame_bindings_install ();
}
