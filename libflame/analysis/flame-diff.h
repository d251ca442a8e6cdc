#pragma once

#include "libflame/analysis/flame-table.h"

FLAME_SHARED_BEGIN

/* One name in two profiles. Where it never ran, its row is NULL and its total 0. */
typedef struct
{
  const FlameLabel *label;
  const FlameRow *baseline_row;
  const FlameRow *row;
  gint64 baseline_total_ns;
  gint64 total_ns;
} FlameChange;

/* A FlameChange for each name of either table, the largest change of total first. The tables must
 * outlive them; @baseline may be NULL. */
GArray *flame_diff_tables (const FlameTable *baseline, const FlameTable *table);

/* The row of @table for the scope or function that has @row in another table, or NULL. */
const FlameRow *flame_diff_find_twin (const FlameTable *table, const FlameRow *row);

/* What the two should show, so that nothing is new or gone only since one of them has no samples,
 * or does not tell scopes from functions. */
FlameShow flame_diff_choose_show (FlameProfile *baseline, FlameProfile *profile, FlameShow wanted);

/* For each node of @tree, the total of the node of @baseline that has the same names along its
 * path, or 0. Both are top-down, or both inverted. Free with g_free(). */
gint64 *flame_diff_trees (const FlameTree *baseline, const FlameTree *tree);

/* For colouring: from -1 (gone) through 0 (the same) to 1 (new). Twice as long is 0.5. */
double flame_change_get_strength (gint64 baseline_ns, gint64 time_ns);

/* "+12.4 ms", "-3 µs", "0" */
char *flame_change_format_duration (gint64 baseline_ns, gint64 time_ns);

/* "+25%", "-0.4%", "0%", "new", "gone" */
char *flame_change_format_percent (gint64 baseline_ns, gint64 time_ns);

FLAME_SHARED_END
