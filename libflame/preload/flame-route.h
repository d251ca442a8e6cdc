#pragma once

/* Finds where the stub passes a call on to: the hooks, or else the very function that the caller
 * would have reached without the stub. All of it keeps errno. */

#include "libflame/preload/flame-calls.h"

/* Set once every caller in the process is known to share one table. */
extern G_GNUC_INTERNAL FlameCalls *flame_route_for_all;

FlameCalls *flame_route_find_slowly (gconstpointer caller);

/* Fills in a member of a table that is still NULL. */
gpointer flame_route_resolve (gpointer member, const char *name, gconstpointer caller);

/* The function that @caller would reach by that name, or NULL. */
gpointer flame_route_find_optional (const char *name, gconstpointer caller);

static inline FlameCalls *
flame_route_find (gconstpointer caller)
{
  /* Acquires the table's members. */
  FlameCalls *calls = __atomic_load_n (&flame_route_for_all, __ATOMIC_ACQUIRE);

  return G_LIKELY (calls != NULL) ? calls : flame_route_find_slowly (caller);
}

/* The member is the only thing that a resolution publishes, so its load orders nothing. */
#define FLAME_ROUTE_MEMBER(calls, name, caller)                                         \
  ((__typeof__ (name) *) ((gpointer) __atomic_load_n (&(calls)->name, __ATOMIC_RELAXED) \
                              ?: flame_route_resolve (&(calls)->name, #name, caller)))
