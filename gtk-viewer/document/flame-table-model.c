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

/* A node has no percentiles, and a deep tree needs the room for its names. */
static gboolean
tree_has_column (const FlameTableModel *self, guint column)
{
  if (column == FLAME_COLUMN_SELF)
    return !self->is_bottom_up;
  return column != FLAME_COLUMN_SELF_PER_CALL && column != FLAME_COLUMN_TOTAL_PER_CALL &&
         column != FLAME_COLUMN_P50 && column != FLAME_COLUMN_P95 &&
         column != FLAME_COLUMN_LOCATION;
}

gboolean
flame_table_model_has_column (const FlameTableModel *self, guint column)
{
  if (self->tree != NULL && !tree_has_column (self, column))
    return FALSE;
  if (column >= FLAME_N_COLUMNS)
    return self->baseline != NULL;
  return flame_column_applies (column, self->table->tree->profile);
}

/* NULL for a name that only the baseline has. That of a node is made in @storage. */
static const FlameRow *
get_row (const FlameTableModel *self, const FlameLine *line, FlameRow *storage)
{
  const FlameNode *node;

  if (line->node == 0)
    return line->row;

  node = &self->tree->nodes[line->node];
  *storage = (FlameRow){
    .label = &self->tree->profile->labels[node->label],
    .name = node->name,
    .n_calls = node->n_calls,
    .self_ns = flame_node_get_self_time (node),
    .total_ns = node->total_ns,
    .max_ns = node->max_ns,
    .cpu_ns = node->cpu_ns,
  };
  return storage;
}

static gint64
get_total (const FlameTableModel *self, const FlameLine *line)
{
  if (line->node != 0)
    return self->tree->nodes[line->node].total_ns;
  return line->row != NULL ? line->row->total_ns : 0;
}

static gint64
get_baseline_total (const FlameTableModel *self, const FlameLine *line)
{
  if (line->node != 0)
    return self->baseline_totals_ns[line->node];
  return line->baseline_row != NULL ? line->baseline_row->total_ns : 0;
}

guint32
flame_table_model_get_name (const FlameTableModel *self, guint line)
{
  FlameRow storage;
  const FlameRow *row = get_row (self, flame_table_model_get_line (self, line), &storage);

  return row != NULL && !row->is_span ? row->name : 0;
}

guint
flame_table_model_find (const FlameTableModel *self, guint32 name, guint32 node)
{
  const FlameRow *row = name != 0 ? flame_table_find_label (self->table, name) : NULL;

  for (guint i = 0; row != NULL && i < self->lines->len; i++)
    if (self->tree != NULL ? flame_table_model_get_line (self, i)->node == node
                           : flame_table_model_get_line (self, i)->row == row)
      return i;

  return G_MAXUINT;
}

char *
flame_table_model_format (const FlameTableModel *self, guint index, guint column)
{
  const FlameLine *line = flame_table_model_get_line (self, index);
  FlameRow storage;
  const FlameRow *row = get_row (self, line, &storage);

  if (column == FLAME_COLUMN_BASELINE)
    return flame_format_duration (get_baseline_total (self, line));
  if (column == FLAME_COLUMN_CHANGE)
    return flame_change_format_duration (get_baseline_total (self, line), get_total (self, line));
  if (column == FLAME_COLUMN_CHANGE_PERCENT)
    return flame_change_format_percent (get_baseline_total (self, line), get_total (self, line));

  if (row != NULL)
    return flame_table_format (self->table, row, column);
  if (flame_column_is_text (column))
    return flame_table_format (self->baseline, line->baseline_row, column);
  return flame_figure_format ((FlameFigure){ .kind = FLAME_FIGURE_UNKNOWN }, column);
}

static double
get_change (const FlameTableModel *self, const FlameLine *line, guint column)
{
  gint64 baseline_ns = get_baseline_total (self, line);

  if (column == FLAME_COLUMN_BASELINE)
    return (double) baseline_ns;
  if (column == FLAME_COLUMN_CHANGE)
    return (double) get_total (self, line) - (double) baseline_ns;
  return flame_change_get_strength (baseline_ns, get_total (self, line));
}

static int
compare_lines (gconstpointer a, gconstpointer b, gpointer user_data)
{
  const FlameTableModel *self = user_data;
  guint column = self->sorting.column;
  gboolean ascends = flame_column_has_text (column) != self->sorting.is_reversed;
  const FlameLine *one = ascends ? a : b;
  const FlameLine *other = ascends ? b : a;
  FlameRow storage[2];
  const FlameRow *rows[] = { get_row (self, one, &storage[0]), get_row (self, other, &storage[1]) };

  if (column >= FLAME_N_COLUMNS)
    return FLAME_COMPARE (get_change (self, one, column), get_change (self, other, column));
  if (rows[0] == NULL || rows[1] == NULL)
    return (rows[0] != NULL) - (rows[1] != NULL);
  return flame_table_compare (self->table, rows[0], rows[1], column);
}

void
flame_table_model_sort (const FlameTableModel *self, GArray *lines)
{
  g_array_sort_with_data (lines, compare_lines, (gpointer) self);
}

void
flame_table_model_fill (FlameTableModel *self, const FlameMatches *matches, const char *search)
{
  g_autoptr (GArray) changes = flame_diff_tables (self->baseline, self->table);

  self->lines = g_array_new (FALSE, FALSE, sizeof (FlameLine));
  for (guint i = 0; i < changes->len; i++)
    {
      const FlameChange *change = &g_array_index (changes, FlameChange, i);

      if (matches == NULL ||
          (change->row != NULL ? flame_matches_has_name (matches, change->row->name)
                               : flame_label_matches (change->label, search)))
        g_array_append_val (self->lines, ((FlameLine){ change->row, change->baseline_row }));
    }

  for (guint i = 0; self->baseline == NULL && i < self->table->n_spans; i++)
    if (matches == NULL || flame_label_matches (self->table->spans[i].label, search))
      g_array_append_val (self->lines, ((FlameLine){ &self->table->spans[i] }));

  flame_table_model_sort (self, self->lines);
}
