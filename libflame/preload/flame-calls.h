#pragma once

/* The contract between the two halves of the module. The stub stands in for some of GLib's
 * functions and passes each call on through a table. The hooks fill that table. */

#include <gio/gio.h>

#include "libflame/base/flame-shared.h"

#define FLAME_FOR_EACH_CALL(X)                 \
  X (g_cclosure_new)                           \
  X (g_closure_add_marshal_guards)             \
  X (g_main_context_check)                     \
  X (g_main_context_dispatch)                  \
  X (g_main_context_iteration)                 \
  X (g_main_context_pending)                   \
  X (g_main_context_prepare)                   \
  X (g_main_context_ref_thread_default)        \
  X (g_main_loop_run)                          \
  X (g_module_symbol)                          \
  X (g_object_bind_property_full)              \
  X (g_object_connect)                         \
  X (g_object_notify)                          \
  X (g_object_notify_by_pspec)                 \
  X (g_object_set)                             \
  X (g_object_set_property)                    \
  X (g_object_set_valist)                      \
  X (g_object_thaw_notify)                     \
  X (g_object_watch_closure)                   \
  X (g_signal_connect_closure)                 \
  X (g_signal_connect_closure_by_id)           \
  X (g_signal_connect_data)                    \
  X (g_signal_connect_object)                  \
  X (g_signal_emit_by_name)                    \
  X (g_signal_emit_valist)                     \
  X (g_signal_emitv)                           \
  X (g_signal_group_connect_closure)           \
  X (g_signal_group_connect_data)              \
  X (g_signal_group_connect_object)            \
  X (g_signal_new_valist)                      \
  X (g_signal_override_class_handler)          \
  X (g_signal_parse_name)                      \
  X (g_signal_type_cclosure_new)               \
  X (g_source_new)                             \
  X (g_type_check_instance_is_fundamentally_a) \
  X (g_type_test_flags)

typedef struct
{
#define FLAME_CALL_MEMBER(name) __typeof__ (name) *name; /* NOLINT(bugprone-macro-parentheses) */
  FLAME_FOR_EACH_CALL (FLAME_CALL_MEMBER)
#undef FLAME_CALL_MEMBER
} FlameCalls;

/* G_TYPE_INVALID for NULL and for an instance that has been finalized. Never warns. */
static inline GType
flame_instance_get_type (gconstpointer instance)
{
  const GTypeInstance *self = instance;

  return self != NULL && self->g_class != NULL ? self->g_class->g_type : G_TYPE_INVALID;
}

FLAME_SHARED_BEGIN

/* @calls holds GLib's own functions, and gets hooks in the place of some. */
void flame_preload_install (FlameCalls *calls);

FLAME_SHARED_END
