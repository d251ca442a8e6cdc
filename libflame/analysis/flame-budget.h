#pragma once

#include "libflame/analysis/flame-table.h"

FLAME_SHARED_BEGIN

/* In a budget, these names stand for the stalls, the start-ups and the frames of all loops. */
#define FLAME_NAME_STALL "(stall)"
#define FLAME_NAME_STARTUP "(startup)"
#define FLAME_NAME_FRAME "(frame)"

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

/* The table to check @profile by: its scopes lack the time in which their process was stopped. */
FlameTable *flame_budget_table_new (FlameProfile *profile);

/* Whether the profile of @table is known to keep the budget. @finding is what was measured, or
 * why nothing was. */
gboolean flame_budget_check (const FlameBudget *self, const FlameTable *table, char **finding);

/* How the means of the names that two tables share have changed. */
typedef struct
{
  guint n_compared;
  guint n_undecided;
  GStrv regressions; /* a sentence for each that grew too much, the largest change of total first */
  GStrv doubts;      /* a sentence for each reason why some are undecided */
} FlameComparison;

FlameComparison
flame_compare_means (const FlameTable *baseline, const FlameTable *table, double max_percent);
void flame_comparison_clear (FlameComparison *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (FlameComparison, flame_comparison_clear)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FlameBudget, flame_budget_free)

FLAME_SHARED_END
