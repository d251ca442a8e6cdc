#pragma once

/* The probe does not link GLib. Under `record` it goes into every program, and must not choose a
 * GLib for one that brings its own later. So it uses GLib's types and macros freely, but calls GLib
 * only through this table, and only if the program has it. */

#include <glib.h>

#define FLAME_FOR_EACH_GLIB_FUNCTION(X)             \
  X (g_main_context_acquire)                        \
  X (g_main_context_default)                        \
  X (g_main_context_find_source_by_funcs_user_data) \
  X (g_main_context_is_owner)                       \
  X (g_main_context_query)                          \
  X (g_main_context_release)                        \
  X (g_main_context_wakeup)                         \
  X (g_main_depth)                                  \
  X (g_quark_from_static_string)                    \
  X (g_return_if_fail_warning)                      \
  X (g_set_error)                                   \
  X (g_slist_prepend)                               \
  X (g_slist_remove)                                \
  X (g_source_attach)                               \
  X (g_source_get_priority)                         \
  X (g_source_new)                                  \
  X (g_source_set_callback)                         \
  X (g_source_set_dispose_function)                 \
  X (g_source_set_priority)                         \
  X (g_source_set_ready_time)                       \
  X (g_source_set_static_name)                      \
  X (g_source_unref)

typedef struct
{
#define FLAME_GLIB_MEMBER(name) __typeof__ (name) *name; /* NOLINT(bugprone-macro-parentheses) */
  FLAME_FOR_EACH_GLIB_FUNCTION (FLAME_GLIB_MEMBER)
#undef FLAME_GLIB_MEMBER
  void *library;
} FlameGlib;

/* NULL until one of the two below has found it. Safe anywhere. */
const FlameGlib *flame_glib_get (void);

/* The same, after asking the loader whether the program has it by now. */
const FlameGlib *flame_glib_find (void);

/* For a caller that uses GLib's side of our interface, and so can have no objection. */
const FlameGlib *flame_glib_load (void);
