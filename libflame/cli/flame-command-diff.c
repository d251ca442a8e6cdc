#include "libflame/analysis/flame-diff.h"
#include "libflame/analysis/flame-measure.h"
#include "libflame/cli/flame-answer.h"
#include "libflame/cli/flame-profiles.h"
#include "libflame/cli/flame-terminal.h"
#include "libflame/formats/flame-grid.h"

static gboolean wants_json;

static const GOptionEntry options[] = {
  { "json", 0, 0, G_OPTION_ARG_NONE, &wants_json, "Print JSON" },
  G_OPTION_ENTRY_NULL,
};

enum
{
  COLUMN_BASELINE,
  COLUMN_TOTAL,
  COLUMN_CHANGE,
  COLUMN_PERCENT,
  COLUMN_BASELINE_CALLS,
  COLUMN_CALLS,
  COLUMN_NAME,
};

static const FlameGridColumn columns[] = {
  [COLUMN_BASELINE] = { "baseline" },
  [COLUMN_TOTAL] = { "total" },
  [COLUMN_CHANGE] = { "change" },
  [COLUMN_PERCENT] = { "%" },
  [COLUMN_BASELINE_CALLS] = { "baseline calls" },
  [COLUMN_CALLS] = { "calls" },
  [COLUMN_NAME] = { "name", TRUE },
};

typedef struct
{
  FlameTable *baseline;
  FlameTable *table;
  GPtrArray *changes;
} Diff;

static char *
format_cell (const FlameTable *table, const FlameRow *row, FlameColumn column)
{
  if (row == NULL)
    return flame_figure_format ((FlameFigure){ .kind = FLAME_FIGURE_UNKNOWN }, column);
  return flame_table_format (table, row, column);
}

static char *
get_cell (guint row, guint column, const char **style, gpointer user_data)
{
  const Diff *self = user_data;
  const FlameChange *change = g_ptr_array_index (self->changes, row);
  gint64 before_ns = change->baseline_total_ns;

  if ((column == COLUMN_CHANGE || column == COLUMN_PERCENT) && change->total_ns != before_ns)
    *style = change->total_ns > before_ns ? FLAME_STYLE_BAD : FLAME_STYLE_GOOD;

  switch (column)
    {
    case COLUMN_BASELINE:
      return format_cell (self->baseline, change->baseline_row, FLAME_COLUMN_TOTAL);
    case COLUMN_TOTAL:
      return format_cell (self->table, change->row, FLAME_COLUMN_TOTAL);
    case COLUMN_CHANGE:
      return flame_change_format_duration (before_ns, change->total_ns);
    case COLUMN_PERCENT:
      return flame_change_format_percent (before_ns, change->total_ns);
    case COLUMN_BASELINE_CALLS:
      return format_cell (self->baseline, change->baseline_row, FLAME_COLUMN_CALLS);
    case COLUMN_CALLS:
      return format_cell (self->table, change->row, FLAME_COLUMN_CALLS);
    default:
      return g_strdup (change->label->name);
    }
}

static void
write_text (Diff *self, FlameOutput *output)
{
  FlameGrid grid = {
    columns, G_N_ELEMENTS (columns),        self->changes->len, get_cell,
    self,    flame_terminal_wants_color (),
  };

  if (grid.n_rows > 0)
    flame_grid_write (&grid, output);
  else if (flame_get_filter () != NULL)
    flame_output_line (output, "No name or location matches “%s”.", flame_get_filter ());
  else
    flame_output_line (output, "Neither profile has %s.",
                       flame_profile_shows_scopes (self->table->tree->profile) ? "scopes"
                                                                               : "samples");

  flame_output_notes (output, "Note on the baseline: ", self->baseline->tree->profile);
  flame_output_notes (output, "Note: ", self->table->tree->profile);
}

static void
write_json (Diff *self, FlameOutput *output)
{
  JsonObject *members = json_object_new ();

  flame_answer_begin (output, "scopes");
  for (guint i = 0; i < self->changes->len; i++)
    {
      const FlameChange *change = g_ptr_array_index (self->changes, i);
      const FlameRow *before = change->baseline_row;
      JsonObject *json = json_object_new ();

      json_object_set_string_member (json, "name", change->label->name);
      json_object_set_int_member (json, "baseline_total_ns", change->baseline_total_ns);
      json_object_set_int_member (json, "total_ns", change->total_ns);
      json_object_set_int_member (json, "baseline_calls", before != NULL ? before->n_calls : 0);
      json_object_set_int_member (json, "calls", change->row != NULL ? change->row->n_calls : 0);
      flame_answer_add_item (output, i, json);
    }

  json_object_set_array_member (members, "baseline_notes",
                                flame_answer_list_notes (self->baseline->tree->profile));
  flame_answer_end (output, members, self->table->tree->profile);
}

static FlameTable *
make_table (FlameProfile *profile, FlameShow show)
{
  g_autoptr (FlameProfile) laid_out =
      show != FLAME_SHOW_SAMPLES ? flame_profile_lay_out_stacks (profile) : g_object_ref (profile);
  g_autoptr (FlameProfile) shown = flame_profile_show (laid_out, show, FALSE);
  g_autoptr (FlameTree) tree = flame_tree_new (shown, NULL);

  return flame_table_new_for_tree (tree);
}

static gboolean
read_tables (char **paths, FlameTable **baseline, FlameTable **table, GError **error)
{
  g_autoptr (FlameProfile) before = flame_read_profile (paths[0], error);
  g_autoptr (FlameProfile) after = before != NULL ? flame_read_profile (paths[1], error) : NULL;
  FlameShow show;

  if (after == NULL)
    return FALSE;

  show = flame_diff_choose_show (before, after, wants_json ? FLAME_SHOW_BOTH : after->show);
  if (wants_json && show != FLAME_SHOW_NAMES)
    show = FLAME_SHOW_SCOPES;
  else if (show == FLAME_SHOW_SCOPES && show != after->show)
    flame_terminal_say ("Only one of the profiles has samples, so only scopes are compared");

  *baseline = make_table (before, show);
  *table = make_table (after, show);
  return TRUE;
}

static gboolean
is_scope (const FlameRow *row)
{
  return row != NULL && (!(row->name & FLAME_FUNCTION) || row->n_calls > 0);
}

static int
run (char **operands, GError **error)
{
  g_autoptr (FlameTable) baseline = NULL;
  g_autoptr (FlameTable) table = NULL;
  g_autoptr (FlameOutput) output = NULL;
  g_autoptr (GPtrArray) matching = g_ptr_array_new ();
  g_autoptr (GArray) changes = NULL;

  if (read_tables (operands, &baseline, &table, error))
    output = flame_output_open ("-", NULL, error);
  if (output == NULL)
    return FLAME_EXIT_TROUBLE;

  changes = flame_diff_tables (baseline, table);
  for (guint i = 0; i < changes->len; i++)
    {
      FlameChange *change = &g_array_index (changes, FlameChange, i);

      if ((!wants_json || is_scope (change->baseline_row) || is_scope (change->row)) &&
          (flame_get_filter () == NULL || flame_label_matches (change->label, flame_get_filter ())))
        g_ptr_array_add (matching, change);
    }

  (wants_json ? write_json : write_text) (&(Diff){ baseline, table, matching }, output);
  return flame_exit_status (flame_output_finish (output, error));
}

const FlameCommand flame_command_diff = {
  .name = "diff",
  .operands = "BASELINE FILE",
  .summary = "Compare each name's total time in two profiles, largest change first",
  .details = "Examples:\n"
             "  flame-profiler diff baseline.flame profile.flame\n"
             "  flame-profiler diff baseline.flame profile.flame --filter parse --json",
  .flags = FLAME_COMMAND_READS_PROFILE | FLAME_COMMAND_WRITES_TABLE,
  .min_operands = 2,
  .max_operands = 2,
  .options = options,
  .run = run,
};
