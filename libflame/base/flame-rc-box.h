#pragma once

#include <glib.h>

/* Defines prefix_ref() and prefix_unref() for a @Type that is made by g_atomic_rc_box_new0().
 * prefix_clear() frees its members. */
#define FLAME_DEFINE_RC_BOX(Type, prefix)                                                \
  Type *prefix##_ref (Type *self) /* NOLINT(bugprone-macro-parentheses): it is a type */ \
  {                                                                                      \
    return g_atomic_rc_box_acquire (self);                                               \
  }                                                                                      \
  void prefix##_unref (Type *self) /* NOLINT(bugprone-macro-parentheses) */              \
  {                                                                                      \
    g_atomic_rc_box_release_full (self, (GDestroyNotify) prefix##_clear);                \
  }
