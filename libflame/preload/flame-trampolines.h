#pragma once

/* A trampoline takes the place of one function in a table that is not ours. A program may copy the
 * table or call through it, so each function gets a trampoline of its own, which needs no table to
 * find it. They are defined in advance, and handed out in order. */

#include <glib-object.h>

/* These apply X to the octal numbers from 0000 to 0077 or to 0377, each with the other arguments.
 */
#define FLAME_64_TIMES(X, ...) FLAME_64_FROM (X, 00, __VA_ARGS__)
#define FLAME_256_TIMES(X, ...)      \
  FLAME_64_FROM (X, 00, __VA_ARGS__) \
  FLAME_64_FROM (X, 01, __VA_ARGS__) \
  FLAME_64_FROM (X, 02, __VA_ARGS__) FLAME_64_FROM (X, 03, __VA_ARGS__)

/* clang-format off */
#define FLAME_64_FROM(X, n, ...)                                              \
  FLAME_8_FROM (X, n##0, __VA_ARGS__) FLAME_8_FROM (X, n##1, __VA_ARGS__)     \
  FLAME_8_FROM (X, n##2, __VA_ARGS__) FLAME_8_FROM (X, n##3, __VA_ARGS__)     \
  FLAME_8_FROM (X, n##4, __VA_ARGS__) FLAME_8_FROM (X, n##5, __VA_ARGS__)     \
  FLAME_8_FROM (X, n##6, __VA_ARGS__) FLAME_8_FROM (X, n##7, __VA_ARGS__)
#define FLAME_8_FROM(X, n, ...)                                                             \
  X (n##0, __VA_ARGS__) X (n##1, __VA_ARGS__) X (n##2, __VA_ARGS__) X (n##3, __VA_ARGS__)   \
  X (n##4, __VA_ARGS__) X (n##5, __VA_ARGS__) X (n##6, __VA_ARGS__) X (n##7, __VA_ARGS__)
/* clang-format on */

#define FLAME_UNWRAP(...) __VA_ARGS__

/* For those: the trampoline @n passes its arguments and its number on to the function @target. */
#define FLAME_DEFINE_TRAMPOLINE(n, target, type, parameters, arguments) \
  static type target##_##n parameters { return target (FLAME_UNWRAP arguments, n); }
#define FLAME_LIST_TRAMPOLINE(n, target) G_CALLBACK (target##_##n),

/* The trampoline for @function, which is not NULL; @function itself if it is one; or NULL if there
 * is none left. Each calls what @originals has at its index. */
static inline GCallback
flame_trampolines_claim (const GCallback *trampolines,
                         GCallback *originals,
                         guint n_trampolines,
                         GCallback function)
{
  for (guint i = 0; i < n_trampolines; i++)
    {
      /* Ordered before the trampoline's first call by the store that puts it in a table. */
      if (g_atomic_pointer_get (&originals[i]) == NULL)
        g_atomic_pointer_compare_and_exchange (&originals[i], NULL, function);

      if (g_atomic_pointer_get (&originals[i]) == function || trampolines[i] == function)
        return trampolines[i];
    }
  return NULL;
}
