/* The table of names, as "flame-profiler report" prints it. */

#include <glib/gi18n-lib.h>

#include "libflame/analysis/flame-notes.h"
#include "libflame/analysis/flame-text.h"
#include "libflame/base/flame-units.h"
#include "libflame/formats/flame-caption.h"
#include "libflame/formats/flame-grid.h"
#include "libflame/formats/flame-registry.h"

static const FlameColumn all_columns[] = {
  FLAME_COLUMN_CALLS,
  FLAME_COLUMN_SELF,
  FLAME_COLUMN_SELF_PER_CALL,
  FLAME_COLUMN_TOTAL,
  FLAME_COLUMN_TOTAL_PER_CALL,
  FLAME_COLUMN_CPU,
  FLAME_COLUMN_P50,
  FLAME_COLUMN_P95,
  FLAME_COLUMN_P99,
  FLAME_COLUMN_MAX,
  FLAME_COLUMN_NAME,
  FLAME_COLUMN_LOCATION,
};

typedef struct
{
  FlameTable *table;
  GPtrArray *rows;
  FlameColumn sort;
  gboolean is_of_spans;
  FlameColumn columns[G_N_ELEMENTS (all_columns)];
} Report;

static gboolean
has_location (const Report *self)
{
  for (guint i = 0; i < self->rows->len; i++)
    if (((const FlameRow *) g_ptr_array_index (self->rows, i))->label->file[0] != '\0')
      return TRUE;
  return FALSE;
}

static gboolean
is_shown (const Report *self, FlameColumn column)
{
  if (self->is_of_spans)
    return flame_column_applies_to_spans (column) &&
           (column != FLAME_COLUMN_P99 || column == self->sort);
  if (column == self->sort)
    return TRUE;
  if (column == FLAME_COLUMN_LOCATION)
    return has_location (self);
  return column != FLAME_COLUMN_P99 && flame_column_applies (column, self->table->tree->profile);
}

static char *
get_cell (guint row, guint index, const char **style, gpointer user_data)
{
  const Report *self = user_data;
  FlameColumn column = self->columns[index];

  if (column == self->sort)
    *style = FLAME_STYLE_BOLD;
  else if (column == FLAME_COLUMN_LOCATION)
    *style = FLAME_STYLE_DIM;
  return flame_table_format (self->table, g_ptr_array_index (self->rows, row), column);
}

static void
write_heading (FlameProfile *profile, FlameOutput *output)
{
  const char *program = flame_profile_get_program (profile);
  g_autofree char *sources = flame_profile_describe_sources (profile);
  g_autofree char *duration = flame_format_duration (flame_profile_get_length (profile));
  g_autofree char *loop = flame_profile_describe_loop (profile);
  g_autofree char *sampling = flame_profile_describe_sampling (profile);

  flame_output_line (output, "%s (%s), %s", program[0] != '\0' ? program : "Profile", sources,
                     duration);
  if (loop != NULL)
    flame_output_line (output, "%s", loop);
  if (sampling != NULL)
    flame_output_line (output, "%s", sampling);
  flame_output_notes (output, "Note: ", profile);
  if (flame_profile_shows_samples (profile) && flame_profile_counts_calls (profile))
    flame_output_line (output, "The time of a sampled function is "
                               "also in the self time of the scope around it.");
  flame_output_text (output, "\n");
}

static void
write_rows (Report *self, const FlameWriteOptions *options, FlameOutput *output)
{
  FlameGridColumn columns[G_N_ELEMENTS (all_columns)];
  FlameGrid grid = { columns, 0, self->rows->len, get_cell, self, options->color };
  g_autofree char *n_more = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (all_columns); i++)
    if (is_shown (self, all_columns[i]))
      {
        self->columns[grid.n_columns] = all_columns[i];
        columns[grid.n_columns++] =
            (FlameGridColumn){ self->is_of_spans && all_columns[i] == FLAME_COLUMN_NAME
                                   ? "span"
                                   : flame_column_get_id (all_columns[i]),
                               flame_column_is_text (all_columns[i]) };
      }

  if (options->limit > 0)
    grid.n_rows = MIN (grid.n_rows, options->limit);
  flame_grid_write (&grid, output);

  n_more = flame_format_count (self->rows->len - grid.n_rows);
  if (grid.n_rows < self->rows->len)
    flame_output_line (output, "… and %s more; --limit 0 lists all.", n_more);
}

static void
write_text (FlameProfile *profile, const FlameWriteOptions *options, FlameOutput *output)
{
  g_autoptr (FlameTable) table = flame_table_new (profile, NULL);
  g_autoptr (GPtrArray) rows = flame_table_list_rows (table, options->filter, options->sort);
  g_autoptr (GPtrArray) spans = flame_table_take_spans (rows);

  write_heading (profile, output);
  if (table->n_rows + table->n_spans == 0)
    flame_output_line (output, "%s", flame_caption_for_nothing (profile));
  else if (rows->len + spans->len == 0)
    flame_output_line (output, "No name or location matches “%s”.", options->filter);

  if (rows->len > 0)
    write_rows (&(Report){ table, rows, options->sort }, options, output);
  if (rows->len > 0 && spans->len > 0)
    flame_output_text (output, "\n");
  if (spans->len > 0)
    write_rows (&(Report){ table, spans, options->sort, TRUE }, options, output);
}

const FlameFormat flame_format_text = {
  .id = "text",
  .title = N_ ("Table as plain text"),
  .suffixes = { ".txt", ".log" },
  .write = write_text,
};
