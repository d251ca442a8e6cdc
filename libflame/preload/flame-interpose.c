/* The functions that the stub stands in for. This file may not call GLib but through a table. */

#include "libflame/preload/flame-route.h"

#define CALLER __builtin_return_address (0)
#define ROUTE() FlameCalls *calls = flame_route_find (CALLER)
#define NEXT(name) FLAME_ROUTE_MEMBER (calls, name, CALLER)

/* Defines @name, which only passes its arguments on. */
#define FORWARD(type, name, parameters, ...) \
  type name parameters                       \
  {                                          \
    ROUTE ();                                \
    return NEXT (name) (__VA_ARGS__);        \
  }

/* clang-format off */
FORWARD (void, g_closure_add_marshal_guards,
         (GClosure *closure, gpointer pre_marshal_data, GClosureNotify pre_marshal_notify,
          gpointer post_marshal_data, GClosureNotify post_marshal_notify),
         closure, pre_marshal_data, pre_marshal_notify, post_marshal_data, post_marshal_notify)
FORWARD (gboolean, g_main_context_check,
         (GMainContext *context, int max_priority, GPollFD *fds, int n_fds),
         context, max_priority, fds, n_fds)
FORWARD (void, g_main_context_dispatch, (GMainContext *context),
         context)
FORWARD (gboolean, g_main_context_pending, (GMainContext *context),
         context)
FORWARD (gboolean, g_main_context_iteration, (GMainContext *context, gboolean may_block),
         context, may_block)
FORWARD (gboolean, g_main_context_prepare, (GMainContext *context, int *priority),
         context, priority)
FORWARD (void, g_main_loop_run, (GMainLoop *loop),
         loop)
FORWARD (gboolean, g_module_symbol, (GModule *module, const char *symbol_name, gpointer *symbol),
         module, symbol_name, symbol)
FORWARD (void, g_object_notify, (GObject *object, const char *property_name),
         object, property_name)
FORWARD (void, g_object_notify_by_pspec, (GObject *object, GParamSpec *pspec),
         object, pspec)
FORWARD (void, g_object_set_property,
         (GObject *object, const char *property_name, const GValue *value),
         object, property_name, value)
FORWARD (void, g_object_set_valist,
         (GObject *object, const char *first_property_name, va_list var_args),
         object, first_property_name, var_args)
FORWARD (void, g_object_thaw_notify, (GObject *object),
         object)
FORWARD (void, g_object_watch_closure, (GObject *object, GClosure *closure),
         object, closure)
FORWARD (gulong, g_signal_connect_closure,
         (gpointer instance, const char *detailed_signal, GClosure *closure, gboolean after),
         instance, detailed_signal, closure, after)
FORWARD (gulong, g_signal_connect_closure_by_id,
         (gpointer instance, guint signal_id, GQuark detail, GClosure *closure, gboolean after),
         instance, signal_id, detail, closure, after)
FORWARD (gulong, g_signal_connect_data,
         (gpointer instance, const char *detailed_signal, GCallback c_handler, gpointer data,
          GClosureNotify destroy_data, GConnectFlags connect_flags),
         instance, detailed_signal, c_handler, data, destroy_data, connect_flags)
FORWARD (gulong, g_signal_connect_object,
         (gpointer instance, const char *detailed_signal, GCallback c_handler, gpointer gobject,
          GConnectFlags connect_flags),
         instance, detailed_signal, c_handler, gobject, connect_flags)
FORWARD (void, g_signal_emit_valist,
         (gpointer instance, guint signal_id, GQuark detail, va_list var_args),
         instance, signal_id, detail, var_args)
FORWARD (void, g_signal_emitv,
         (const GValue *instance_and_params, guint signal_id, GQuark detail, GValue *return_value),
         instance_and_params, signal_id, detail, return_value)
FORWARD (GSource *, g_source_new, (GSourceFuncs *source_funcs, guint struct_size),
         source_funcs, struct_size)
FORWARD (GMainContext *, g_main_context_ref_thread_default, (void),)
FORWARD (GBinding *, g_object_bind_property_full,
         (gpointer source, const char *source_property, gpointer target,
          const char *target_property, GBindingFlags flags, GBindingTransformFunc transform_to,
          GBindingTransformFunc transform_from, gpointer user_data, GDestroyNotify notify),
         source, source_property, target, target_property, flags, transform_to, transform_from,
         user_data, notify)
FORWARD (void, g_signal_group_connect_closure,
         (GSignalGroup *self, const char *detailed_signal, GClosure *closure, gboolean after),
         self, detailed_signal, closure, after)
FORWARD (void, g_signal_group_connect_data,
         (GSignalGroup *self, const char *detailed_signal, GCallback c_handler, gpointer data,
          GClosureNotify notify, GConnectFlags flags),
         self, detailed_signal, c_handler, data, notify, flags)
FORWARD (void, g_signal_group_connect_object,
         (GSignalGroup *self, const char *detailed_signal, GCallback c_handler, gpointer object,
          GConnectFlags flags),
         self, detailed_signal, c_handler, object, flags)
FORWARD (void, g_signal_override_class_handler,
         (const char *signal_name, GType instance_type, GCallback class_handler),
         signal_name, instance_type, class_handler)
/* clang-format on */

/* GObject has these as short forms of the functions above, which it calls out of the stub's sight.
 */

#define GROUP_CONNECT(name, flags)                                                                \
  void name (GSignalGroup *self, const char *detailed_signal, GCallback c_handler, gpointer data) \
  {                                                                                               \
    ROUTE ();                                                                                     \
    NEXT (g_signal_group_connect_data) (self, detailed_signal, c_handler, data, NULL, flags);     \
  }

GROUP_CONNECT (g_signal_group_connect, 0)
GROUP_CONNECT (g_signal_group_connect_after, G_CONNECT_AFTER)
GROUP_CONNECT (g_signal_group_connect_swapped, G_CONNECT_SWAPPED)

GBinding *
g_object_bind_property (gpointer source,
                        const char *source_property,
                        gpointer target,
                        const char *target_property,
                        GBindingFlags flags)
{
  ROUTE ();

  return NEXT (g_object_bind_property_full) (source, source_property, target, target_property,
                                             flags, NULL, NULL, NULL, NULL);
}

/* Variable arguments cannot be passed on, so the rest are put in terms of the functions above.
 * A faulty call goes to GLib's own without them, for the sake of its warning. */

#define IS_OBJECT(object) NEXT (g_type_check_instance_is_fundamentally_a) (object, G_TYPE_OBJECT)

void
g_signal_emit (gpointer instance, guint signal_id, GQuark detail, ...)
{
  ROUTE ();
  va_list arguments;

  va_start (arguments, detail);
  NEXT (g_signal_emit_valist) (instance, signal_id, detail, arguments);
  va_end (arguments);
}

void
g_signal_emit_by_name (gpointer instance, const char *detailed_signal, ...)
{
  ROUTE ();
  GType type = flame_instance_get_type (instance);
  va_list arguments;
  guint signal_id;
  GQuark detail;

  if (detailed_signal == NULL || !NEXT (g_type_test_flags) (type, G_TYPE_FLAG_INSTANTIATABLE) ||
      !NEXT (g_signal_parse_name) (detailed_signal, type, &signal_id, &detail, TRUE))
    {
      NEXT (g_signal_emit_by_name) (instance, detailed_signal);
      return;
    }

  va_start (arguments, detailed_signal);
  NEXT (g_signal_emit_valist) (instance, signal_id, detail, arguments);
  va_end (arguments);
}

guint
g_signal_new (const char *signal_name,
              GType itype,
              GSignalFlags signal_flags,
              guint class_offset,
              GSignalAccumulator accumulator,
              gpointer accu_data,
              GSignalCMarshaller c_marshaller,
              GType return_type,
              guint n_params,
              ...)
{
  ROUTE ();
  GClosure *closure =
      class_offset != 0 ? NEXT (g_signal_type_cclosure_new) (itype, class_offset) : NULL;
  va_list arguments;
  guint signal_id;

  va_start (arguments, n_params);
  signal_id =
      NEXT (g_signal_new_valist) (signal_name, itype, signal_flags, closure, accumulator, accu_data,
                                  c_marshaller, return_type, n_params, arguments);
  va_end (arguments);
  return signal_id;
}

guint
g_signal_new_class_handler (const char *signal_name,
                            GType itype,
                            GSignalFlags signal_flags,
                            GCallback class_handler,
                            GSignalAccumulator accumulator,
                            gpointer accu_data,
                            GSignalCMarshaller c_marshaller,
                            GType return_type,
                            guint n_params,
                            ...)
{
  ROUTE ();
  GClosure *closure =
      class_handler != NULL ? NEXT (g_cclosure_new) (class_handler, NULL, NULL) : NULL;
  va_list arguments;
  guint signal_id;

  va_start (arguments, n_params);
  signal_id =
      NEXT (g_signal_new_valist) (signal_name, itype, signal_flags, closure, accumulator, accu_data,
                                  c_marshaller, return_type, n_params, arguments);
  va_end (arguments);
  return signal_id;
}

void
g_object_set (gpointer object, const char *first_property_name, ...)
{
  ROUTE ();
  va_list arguments;

  if (!IS_OBJECT (object))
    {
      NEXT (g_object_set) (object, NULL, NULL);
      return;
    }

  va_start (arguments, first_property_name);
  NEXT (g_object_set_valist) (object, first_property_name, arguments);
  va_end (arguments);
}

static gboolean
skip_word (const char **text, const char *word, char separator)
{
  gsize length = strlen (word);

  if (strncmp (*text, word, length) != 0 || (*text)[length] != separator)
    return FALSE;

  *text += length + 1;
  return TRUE;
}

/* Takes "[swapped-][object-]signal[-after]::NAME", with dashes or with underscores throughout.
 * Returns NAME, or NULL. */
static const char *
parse_signal_spec (const char *spec, GConnectFlags *flags, gboolean *has_object)
{
  char separator = spec[strcspn (spec, "-_")] ?: '-';

  *flags = skip_word (&spec, "swapped", separator) ? G_CONNECT_SWAPPED : 0;
  *has_object = skip_word (&spec, "object", separator);

  if (skip_word (&spec, "signal:", ':'))
    return spec;

  *flags |= G_CONNECT_AFTER;
  return skip_word (&spec, "signal", separator) && skip_word (&spec, "after:", ':') ? spec : NULL;
}

gpointer
g_object_connect (gpointer object, const char *signal_spec, ...)
{
  ROUTE ();
  va_list arguments;

  if (!IS_OBJECT (object) || ((GObject *) object)->ref_count == 0)
    return NEXT (g_object_connect) (object, NULL, NULL);

  va_start (arguments, signal_spec);
  for (const char *spec = signal_spec; spec != NULL; spec = va_arg (arguments, const char *))
    {
      GCallback handler = va_arg (arguments, GCallback);
      gpointer data = va_arg (arguments, gpointer);
      GConnectFlags flags;
      gboolean has_object;
      const char *name = parse_signal_spec (spec, &flags, &has_object);

      if (name == NULL)
        {
          NEXT (g_object_connect) (object, spec, handler, data, NULL);
          break;
        }

      if (has_object)
        NEXT (g_signal_connect_object) (object, name, handler, data, flags);
      else
        NEXT (g_signal_connect_data) (object, name, handler, data, NULL, flags);
    }
  va_end (arguments);
  return object;
}
