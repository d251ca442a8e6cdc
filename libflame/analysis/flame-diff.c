/* Compares two profiles, by name or by call path, and words the changes. */

#include "libflame/analysis/flame-diff.h"

#include <glib/gi18n-lib.h>
#include <math.h>

static void
add_change (GArray *changes, const FlameLabel *label, const FlameRow *before, const FlameRow *after)
{
  FlameChange change = {
    .label = label,
    .baseline_row = before,
    .row = after,
    .baseline_total_ns = before != NULL ? before->total_ns : 0,
    .total_ns = after != NULL ? after->total_ns : 0,
  };

  g_array_append_val (changes, change);
}

const FlameRow *
flame_diff_find_twin (const FlameTable *table, const FlameRow *row)
{
  return row->name & FLAME_FUNCTION ? flame_table_find_function (table, row->label->name)
                                    : flame_table_find (table, row->label->name);
}

static int
compare_largest_first (gconstpointer a, gconstpointer b)
{
  const FlameChange *x = a;
  const FlameChange *y = b;

  return FLAME_COMPARE (ABS (y->total_ns - y->baseline_total_ns),
                        ABS (x->total_ns - x->baseline_total_ns));
}

GArray *
flame_diff_tables (const FlameTable *baseline, const FlameTable *table)
{
  GArray *changes = g_array_sized_new (FALSE, FALSE, sizeof (FlameChange), table->n_rows);

  for (const FlameRow *row = table->rows; row < table->rows + table->n_rows; row++)
    add_change (changes, row->label, baseline != NULL ? flame_diff_find_twin (baseline, row) : NULL,
                row);

  for (guint i = 0; baseline != NULL && i < baseline->n_rows; i++)
    if (flame_diff_find_twin (table, &baseline->rows[i]) == NULL)
      add_change (changes, baseline->rows[i].label, &baseline->rows[i], NULL);

  g_array_sort (changes, compare_largest_first);
  return changes;
}

static gpointer
get_name (const FlameTree *tree, guint32 node)
{
  return (gpointer) tree->profile->labels[tree->nodes[node].label].name;
}

gint64 *
flame_diff_trees (const FlameTree *baseline, const FlameTree *tree)
{
  g_autoptr (GHashTable) scopes = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) functions = g_hash_table_new (g_str_hash, g_str_equal);
  g_autofree const FlameNode **twins = g_new0 (const FlameNode *, tree->n_nodes);
  gint64 *totals_ns = g_new0 (gint64, tree->n_nodes);

  twins[0] = baseline->nodes;
  for (guint i = 0; i < tree->n_nodes; i++)
    {
      const FlameNode *node = &tree->nodes[i];
      const FlameNode *twin = twins[i];

      if (twin == NULL)
        continue;

      totals_ns[i] = twin->total_ns;
      g_hash_table_remove_all (scopes);
      g_hash_table_remove_all (functions);
      for (guint child = twin->first_child; child < twin->first_child + twin->n_children; child++)
        g_hash_table_insert (baseline->nodes[child].name & FLAME_FUNCTION ? functions : scopes,
                             get_name (baseline, child), &baseline->nodes[child]);
      for (guint child = node->first_child; child < node->first_child + node->n_children; child++)
        twins[child] = g_hash_table_lookup (
            tree->nodes[child].name & FLAME_FUNCTION ? functions : scopes, get_name (tree, child));
    }
  return totals_ns;
}

/* Other tools' files have no scopes, and our exports to them hold scopes as functions. */
static gboolean
has_foreign_samples (FlameProfile *profile)
{
  return profile->info.sample_rate == 0 && flame_profile_has_samples (profile) &&
         flame_profile_get_main_thread (profile) == NULL;
}

FlameShow
flame_diff_choose_show (FlameProfile *baseline, FlameProfile *profile, FlameShow wanted)
{
  if (wanted != FLAME_SHOW_BOTH)
    return wanted;
  if (has_foreign_samples (baseline) || has_foreign_samples (profile))
    return FLAME_SHOW_NAMES;
  return flame_profile_has_samples (baseline) == flame_profile_has_samples (profile)
             ? wanted
             : FLAME_SHOW_SCOPES;
}

double
flame_change_get_strength (gint64 baseline_ns, gint64 time_ns)
{
  return baseline_ns == time_ns ? 0 : (double) (time_ns - baseline_ns) / MAX (baseline_ns, time_ns);
}

char *
flame_change_format_duration (gint64 baseline_ns, gint64 time_ns)
{
  g_autofree char *change = flame_format_duration (time_ns - baseline_ns);

  if (time_ns == baseline_ns)
    return g_strdup ("0");
  return g_strconcat (time_ns > baseline_ns ? "+" : "", change, NULL);
}

char *
flame_change_format_percent (gint64 baseline_ns, gint64 time_ns)
{
  char digits[G_ASCII_DTOSTR_BUF_SIZE];
  double percent;

  if (time_ns == baseline_ns)
    return g_strdup ("0%");
  if (baseline_ns == 0 || time_ns == 0)
    return g_strdup (baseline_ns == 0 ? _ ("new") : _ ("gone"));

  percent = 100.0 * (time_ns - baseline_ns) / baseline_ns;
  g_ascii_formatd (digits, sizeof digits, fabs (percent) < 9.95 ? "%.1f" : "%.0f", percent);
  return g_strconcat (percent > 0 ? "+" : "", digits, "%", NULL);
}
