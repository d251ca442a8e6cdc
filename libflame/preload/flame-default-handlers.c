/* Gets hold of the closure of each default handler, as its signal is made.
 *
 * Only the application's get a scope. A library's would have an address for a name, and the scope
 * of its emission already says what it is. */

#include "libflame/preload/flame-features.h"
#include "libflame/preload/flame-guards.h"

static GClosure *
hook_signal_type_cclosure_new (GType type, guint offset)
{
  GClosure *closure = flame_real.g_signal_type_cclosure_new (type, offset);

  if (closure != NULL)
    flame_guards_add_for_class (closure, offset);
  return closure;
}

/* Without a marshaller or guards, a closure has a C function, and is none of those above. */
static guint
hook_signal_new_valist (const char *name,
                        GType type,
                        GSignalFlags flags,
                        GClosure *closure,
                        GSignalAccumulator accumulator,
                        gpointer accumulator_data,
                        GSignalCMarshaller marshaller,
                        GType return_type,
                        guint n_parameters,
                        va_list parameters)
{
  if (closure != NULL && closure->marshal == NULL && closure->n_guards == 0)
    flame_guards_add (closure, FLAME_CLOSURE_DEFAULT, NULL);

  return flame_real.g_signal_new_valist (name, type, flags, closure, accumulator, accumulator_data,
                                         marshaller, return_type, n_parameters, parameters);
}

static void
hook_signal_override_class_handler (const char *name, GType type, GCallback handler)
{
  guint signal_id = name != NULL && handler != NULL && G_TYPE_IS_INSTANTIATABLE (type) &&
                            g_signal_is_valid_name (name)
                        ? g_signal_lookup (name, type)
                        : 0;
  GClosure *closure;

  if (signal_id == 0)
    {
      flame_real.g_signal_override_class_handler (name, type, handler);
      return;
    }

  closure = flame_real.g_cclosure_new (handler, NULL, NULL);
  flame_guards_add (closure, FLAME_CLOSURE_DEFAULT, NULL);
  g_signal_override_class_closure (signal_id, type, closure);
}

void
flame_default_handlers_install (FlameCalls *calls)
{
  calls->g_signal_type_cclosure_new = hook_signal_type_cclosure_new;
  calls->g_signal_new_valist = hook_signal_new_valist;
  calls->g_signal_override_class_handler = hook_signal_override_class_handler;
}
