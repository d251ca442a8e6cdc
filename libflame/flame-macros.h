#pragma once

#include <libflame/flame-recording.h>

G_BEGIN_DECLS

/**
 * FLAME_SCOPE:
 * @name: a string literal
 *
 * Records a scope from here to the end of the enclosing block, however that is left.
 */
#define FLAME_SCOPE(name) FLAME_MACRO_SCOPE (__COUNTER__, FLAME_SITE_SCOPE, "" name)

/**
 * FLAME_SCOPE_DYNAMIC:
 * @name: any string; it is copied, and evaluated only while recording
 *
 * Like [func@Flame.SCOPE], for a name that is known only at run time.
 */
#define FLAME_SCOPE_DYNAMIC(name) FLAME_MACRO_SCOPE_DYNAMIC (__COUNTER__, name)

/**
 * FLAME_PROFILE_FUNCTION:
 *
 * Records a scope that is named after the enclosing function.
 */
#define FLAME_PROFILE_FUNCTION() FLAME_MACRO_SCOPE (__COUNTER__, FLAME_SITE_SCOPE, __func__)

/**
 * FLAME_PROFILE_SLOT:
 * @...: a string literal, or nothing for the name of the enclosing function
 *
 * Records a signal handler as the scope `[SLOT] name`.
 */
#define FLAME_PROFILE_SLOT(...)                    \
  FLAME_MACRO_SCOPE (__COUNTER__, FLAME_SITE_SLOT, \
                     sizeof ("" __VA_ARGS__) > 1 ? "" __VA_ARGS__ : __func__)

/**
 * FLAME_PROFILE_SIGNAL:
 * @name: a string literal
 *
 * Records the scope `[SIG] name`. Put it before an emission, and the slots become its children.
 */
#define FLAME_PROFILE_SIGNAL(name) FLAME_MACRO_SCOPE (__COUNTER__, FLAME_SITE_SIGNAL, "" name)

#ifndef __GI_SCANNER__

/* What follows is stable ABI, but only for the macros above to use. */

enum
{
  FLAME_SITE_SCOPE,
  FLAME_SITE_SLOT,
  FLAME_SITE_SIGNAL,
};

typedef struct
{
  const char *name;
  const char *file;
  guint32 line;
  guint32 kind;
  guint32 id; /* the library's to write */
  guint32 reserved_flags;
  const void *reserved[2];
} FlameSite;

/* Written once, when the library is loaded. */
FLAME_AVAILABLE_IN_ALL
int flame_macro_enabled;

/* Saves a jump in each scope while the profiler is on. */
#if __has_attribute(noplt)
#define FLAME_MACRO_NO_PLT __attribute__ ((noplt))
#else
#define FLAME_MACRO_NO_PLT
#endif

FLAME_AVAILABLE_IN_ALL
FlameToken flame_macro_begin (FlameSite *site) FLAME_MACRO_NO_PLT;

FLAME_AVAILABLE_IN_ALL
FlameToken flame_macro_begin_dynamic (FlameSite *site, const char *name);

#ifdef FLAME_DISABLE

/* Still a declaration. The name is never evaluated, but it is checked, and what it uses counts as
 * used, which for Clang it would not under sizeof. */
#define FLAME_MACRO_SCOPE_DYNAMIC(n, name) G_STATIC_ASSERT (__builtin_constant_p (name) >= 0)
#define FLAME_MACRO_SCOPE(n, kind, name) FLAME_MACRO_SCOPE_DYNAMIC (n, name)

#else

static inline void
flame_macro_end (const FlameToken *token)
{
  if (__builtin_expect (*token != 0, 0))
    flame_scope_end (*token);
}

#define FLAME_MACRO_SITE(n, kind, name)  \
  static FlameSite G_PASTE (flame_site_, \
                            n) = { name, __FILE__, __LINE__, kind, 0, 0, { NULL, NULL } }

#define FLAME_MACRO_TOKEN(n) \
  __attribute__ ((cleanup (flame_macro_end), unused)) const FlameToken G_PASTE (flame_token_, n)

#define FLAME_MACRO_SCOPE(n, kind, name)                                      \
  FLAME_MACRO_SITE (n, kind, name);                                           \
  FLAME_MACRO_TOKEN (n) = __builtin_expect (flame_macro_enabled, 0)           \
                              ? flame_macro_begin (&G_PASTE (flame_site_, n)) \
                              : 0

#define FLAME_MACRO_SCOPE_DYNAMIC(n, name)                                                    \
  FLAME_MACRO_SITE (n, FLAME_SITE_SCOPE, NULL);                                               \
  FLAME_MACRO_TOKEN (n) = __builtin_expect (flame_macro_enabled, 0) && flame_is_recording ()  \
                              ? flame_macro_begin_dynamic (&G_PASTE (flame_site_, n), (name)) \
                              : 0

#endif /* FLAME_DISABLE */
#endif /* __GI_SCANNER__ */

G_END_DECLS
