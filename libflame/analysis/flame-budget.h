#pragma once

#include "libflame/analysis/flame-table.h"

FLAME_SHARED_BEGIN

/* In a budget, this name stands for the main loop's stalls. */
#define FLAME_NAME_STALL "(stall)"

/* A slower mean is ignored if it adds less than this over all calls. */
#define FLAME_REGRESSION_NOISE_NS G_GINT64_CONSTANT (1000000)

typedef struct
{
  char *name;
  FlameColumn column;
  gint64 limit; /* calls or nanoseconds */
} FlameBudget;

/* "NAME:STAT<=LIMIT". The name may hold ":" and "<=", and @text need not be valid UTF-8. */
FlameBudget *flame_budget_parse (const char *text, GError **error);
void flame_budget_free (FlameBudget *self);

/* Whether the profile of @table is known to keep the budget. @finding is what was measured, or
 * why nothing was. */
gboolean flame_budget_check (const FlameBudget *self, const FlameTable *table, char **finding);

/* A sentence for each name whose mean grew by more than @max_percent, the largest change of total
 * first. @n_compared is how many names have a mean in both tables. */
GStrv flame_find_regressions (const FlameTable *baseline,
                              const FlameTable *table,
                              double max_percent,
                              guint *n_compared);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FlameBudget, flame_budget_free)

FLAME_SHARED_END
