/* The lines of the Table tab: a table's figures, and their change against the baseline. */

#include "gtk-viewer/document/flame-table-model.h"

#include <glib/gi18n-lib.h>

#include "libflame/base/flame-units.h"

const char *
flame_column_get_title (guint column)
{
  static const char *const added[] = { N_ ("Baseline"), N_ ("Change"), N_ ("Percent") };

  return _ (column < FLAME_N_COLUMNS ? flame_column_get_heading (column)
                                     : added[column - FLAME_N_COLUMNS]);
}

gboolean
flame_table_model_has_column (const FlameTableModel *self, guint column)
{
  if (column == FLAME_COLUMN_CPU)
    return flame_profile_knows_waiting (self->table->tree->profile);
  if (column < FLAME_N_COLUMNS && flame_profile_shows_samples (self->table->tree->profile))
    return flame_column_applies (column, self->table->tree->profile);
  return column < FLAME_N_COLUMNS || self->baseline != NULL;
}

guint32
flame_table_model_get_name (const FlameTableModel *self, guint line)
{
  const FlameRow *row = g_array_index (self->lines, FlameChange, line).row;

  return row != NULL ? row->name : 0;
}

guint
flame_table_model_find (const FlameTableModel *self, guint32 name)
{
  const FlameRow *row = flame_table_find_label (self->table, name);

  for (guint i = 0; row != NULL && i < self->lines->len; i++)
    if (g_array_index (self->lines, FlameChange, i).row == row)
      return i;

  return G_MAXUINT;
}

char *
flame_table_model_format (const FlameTableModel *self, guint line, guint column)
{
  const FlameChange *change = &g_array_index (self->lines, FlameChange, line);

  if (column == FLAME_COLUMN_BASELINE)
    return flame_format_duration (change->baseline_total_ns);
  if (column == FLAME_COLUMN_CHANGE)
    return flame_change_format_duration (change->baseline_total_ns, change->total_ns);
  if (column == FLAME_COLUMN_CHANGE_PERCENT)
    return flame_change_format_percent (change->baseline_total_ns, change->total_ns);

  if (change->row != NULL)
    return flame_table_format (self->table, change->row, column);
  if (flame_column_is_text (column))
    return flame_table_format (self->baseline, change->baseline_row, column);
  return flame_figure_format ((FlameFigure){ .kind = FLAME_FIGURE_UNKNOWN }, column);
}

static double
get_change (const FlameChange *change, guint column)
{
  if (column == FLAME_COLUMN_BASELINE)
    return (double) change->baseline_total_ns;
  if (column == FLAME_COLUMN_CHANGE)
    return (double) change->total_ns - (double) change->baseline_total_ns;
  return flame_change_get_strength (change->baseline_total_ns, change->total_ns);
}

static int
compare_lines (gconstpointer a, gconstpointer b, gpointer user_data)
{
  const FlameTableModel *self = user_data;
  guint column = self->sorting.column;
  gboolean ascends = flame_column_has_text (column) != self->sorting.is_reversed;
  const FlameChange *one = ascends ? a : b;
  const FlameChange *other = ascends ? b : a;

  if (column >= FLAME_N_COLUMNS)
    {
      double difference = get_change (one, column) - get_change (other, column);

      return (difference > 0) - (difference < 0);
    }

  if (one->row == NULL || other->row == NULL)
    return (one->row != NULL) - (other->row != NULL);
  return flame_table_compare (self->table, one->row, other->row, column);
}

void
flame_table_model_fill (FlameTableModel *self, const FlameMatches *matches, const char *search)
{
  guint n_found = 0;

  self->lines = flame_diff_tables (self->baseline, self->table);
  for (guint i = 0; i < self->lines->len; i++)
    {
      FlameChange line = g_array_index (self->lines, FlameChange, i);

      if (matches == NULL || (line.row != NULL ? flame_matches_has_name (matches, line.row->name)
                                               : flame_label_matches (line.label, search)))
        g_array_index (self->lines, FlameChange, n_found++) = line;
    }

  g_array_set_size (self->lines, n_found);
  g_array_sort_with_data (self->lines, compare_lines, self);
}
