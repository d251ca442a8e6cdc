/* Adds to a table what only the timeline can tell: the percentiles and slowest call of each name.
 */

#include <math.h>

#include "libflame/analysis/flame-figures.h"
#include "libflame/analysis/flame-measure.h"
#include "libflame/analysis/flame-table.h"

/* The durations of one name's calls in the timeline. */
typedef struct
{
  GArray *values; /* gint64; NULL if there are none */
  gint64 longest_ns;
} Durations;

typedef struct
{
  FlameTable *table;
  Durations *of_row;
  const FlameThread *thread;
  guint32 *row_of_path;
} Scan;

static void
store_duration (const FlameEvent *scope, gint64 duration_ns, gpointer user_data)
{
  Scan *scan = user_data;
  guint32 index = scan->row_of_path[scope->id];
  Durations *durations = &scan->of_row[index];

  if (index == scan->table->n_rows)
    return;

  if (durations->values == NULL)
    durations->values = g_array_new (FALSE, FALSE, sizeof (gint64));

  if (durations->values->len == 0 || duration_ns > durations->longest_ns)
    {
      durations->longest_ns = duration_ns;
      scan->table->rows[index].slowest = scope;
      scan->table->rows[index].slowest_thread = scan->thread;
    }
  g_array_append_val (durations->values, duration_ns);
}

static void
scan_timeline (FlameTable *table, Durations *of_row, const FlameRange *range)
{
  FlameProfile *profile = table->tree->profile;

  for (guint i = 0; i < profile->n_threads; i++)
    {
      const FlameThread *thread = profile->threads[i];
      g_autofree guint32 *row_of_path = g_new (guint32, thread->n_paths);
      Scan scan = { table, of_row, thread, row_of_path };

      /* In a damaged file, a scope may have no tally and so no row. */
      for (guint path = 0; path < thread->n_paths; path++)
        {
          const FlameRow *row = flame_table_find_label (table, thread->paths[path].label);

          row_of_path[path] = row != NULL ? row - table->rows : table->n_rows;
        }
      flame_thread_foreach_scope (thread, range, store_duration, &scan);
    }
}

/* In ascending order, a name's calls are those too short for the timeline, then the kept ones. */
static FlameFigure
get_percentile (const FlameRow *row, GArray *durations, gint64 min_duration_ns, int percent)
{
  gint64 n_left = durations != NULL ? durations->len : 0;
  gint64 n_kept = MAX (row->n_kept, n_left);
  gint64 n_calls = MAX (row->n_calls, n_kept);
  gint64 rank = flame_percentile_get_rank (percent, n_calls) - (n_calls - n_kept);
  FlameFigureKind kind = n_left < n_kept ? FLAME_FIGURE_RECENT : FLAME_FIGURE_EXACT;

  if (rank <= 0 && n_calls > 0 && min_duration_ns > 0)
    return (FlameFigure){ min_duration_ns, FLAME_FIGURE_AT_MOST };
  if (rank <= 0 || n_left == 0)
    return (FlameFigure){ 0, FLAME_FIGURE_UNKNOWN };

  if (kind == FLAME_FIGURE_RECENT)
    rank = MIN (n_left, ceil ((double) rank * n_left / n_kept));
  return (FlameFigure){
    flame_values_select (&g_array_index (durations, gint64, 0), n_left, rank - 1), kind
  };
}

FlameTable *
flame_table_new (FlameProfile *profile, const FlameRange *range)
{
  g_autoptr (FlameTree) tree = flame_tree_new (profile, range);
  FlameTable *self = flame_table_new_for_tree (tree);
  gint64 min_duration_ns = profile->info.min_duration_ns;
  g_autofree Durations *of_row = g_new0 (Durations, self->n_rows + 1);

  if (flame_profile_shows_scopes (profile))
    {
      scan_timeline (self, of_row, range);
      flame_table_add_spans (self, range);
    }

  for (guint i = 0; i < self->n_rows; i++)
    {
      FlameRow *row = &self->rows[i];
      g_autoptr (GArray) durations = of_row[i].values;

      row->p50 = get_percentile (row, durations, min_duration_ns, 50);
      row->p95 = get_percentile (row, durations, min_duration_ns, 95);
      row->p99 = get_percentile (row, durations, min_duration_ns, 99);
    }
  return self;
}

FlameTable *
flame_table_new_for_scopes (FlameProfile *profile)
{
  g_autoptr (FlameProfile) laid_out = flame_profile_lay_out_stacks (profile);
  g_autoptr (FlameProfile) scopes = flame_profile_show (laid_out, FLAME_SHOW_SCOPES, FALSE);

  return flame_table_new (scopes, NULL);
}
