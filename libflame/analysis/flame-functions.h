#pragma once

#include "libflame/analysis/flame-table.h"

FLAME_SHARED_BEGIN

/* A function as the samples saw it, whatever scopes were open. Recursion counts once. */
typedef struct
{
  const FlameLabel *label;
  const FlameModule *module;
  gint64 self_ns;
  gint64 total_ns;
} FlameFunction;

/* A FlameFunction for each name in each module and at each location, if its label matches @filter,
 * which may be NULL. They are sorted by self time or by name if @sort says so, and else by total.
 * The profile must outlive them. */
GArray *flame_functions_list (FlameProfile *profile, const char *filter, FlameColumn sort);

FLAME_SHARED_END
