#include "libflame/analysis/flame-functions.h"
#include "libflame/cli/flame-answer.h"
#include "libflame/cli/flame-profiles.h"

#define DEFAULT_LIMIT 50
#define DEFAULT_LIMIT_S G_STRINGIFY (DEFAULT_LIMIT)

static char *sort;
static char *limit;
static gboolean wants_json;

static const GOptionEntry options[] = {
  { "sort", 0, 0, G_OPTION_ARG_FILENAME, &sort, "The column to sort by; total by default",
    "COLUMN" },
  { "limit", 0, 0, G_OPTION_ARG_FILENAME, &limit, "How many names to list; 0 is all", "N" },
  { "json", 0, 0, G_OPTION_ARG_NONE, &wants_json, "Print JSON" },
  G_OPTION_ENTRY_NULL,
};

static const struct
{
  const char *key;
  FlameColumn column;
} json_figures[] = {
  { "mean_ns", FLAME_COLUMN_TOTAL_PER_CALL },
  { "p50_ns", FLAME_COLUMN_P50 },
  { "p95_ns", FLAME_COLUMN_P95 },
  { "p99_ns", FLAME_COLUMN_P99 },
  { "cpu_ns", FLAME_COLUMN_CPU },
};

/* Takes "self/call" also as "self-per-call" or "Self per call", and "mean" as budgets do. */
static gboolean
parse_column (const char *text, FlameColumn *column)
{
  g_autoptr (GString) id = g_string_ascii_down (g_string_new (text));

  g_strdelimit (id->str, " _", '-');
  g_string_replace (id, "-per-", "/", 1);
  g_string_replace (id, "mean", "total/call", 1);
  for (*column = 0; *column < FLAME_N_COLUMNS; ++*column)
    if (g_str_equal (id->str, flame_column_get_id (*column)))
      return TRUE;
  return FALSE;
}

static JsonObject *
describe_row (const FlameTable *table, const FlameRow *row)
{
  JsonObject *json = json_object_new ();

  json_object_set_string_member (json, "name", row->label->name);
  json_object_set_int_member (json, "calls", row->n_calls);
  json_object_set_int_member (json, "total_ns", row->total_ns);
  json_object_set_int_member (json, "self_ns", row->self_ns);
  json_object_set_int_member (json, "max_ns", row->max_ns);

  for (gsize i = 0; i < G_N_ELEMENTS (json_figures); i++)
    {
      FlameFigure figure = flame_table_get_figure (table, row, json_figures[i].column);

      if (figure.kind == FLAME_FIGURE_EXACT)
        json_object_set_int_member (json, json_figures[i].key, figure.value);
      else
        json_object_set_null_member (json, json_figures[i].key);
    }

  if (row->label->file[0] != '\0')
    json_object_set_string_member (json, "file", row->label->file);
  if (row->label->line != 0)
    json_object_set_int_member (json, "line", row->label->line);
  return json;
}

static JsonObject *
describe_function (const FlameFunction *function)
{
  JsonObject *json = json_object_new ();

  json_object_set_string_member (json, "name", function->label->name);
  json_object_set_string_member (json, "module", basename (function->module->path));
  json_object_set_int_member (json, "self_ns", function->self_ns);
  json_object_set_int_member (json, "total_ns", function->total_ns);
  return json;
}

static void
write_functions (FlameProfile *profile, const FlameWriteOptions *chosen, FlameOutput *output)
{
  g_autoptr (GArray) functions = flame_functions_list (profile, chosen->filter, chosen->sort);
  guint n_rows = chosen->limit > 0 ? MIN (chosen->limit, functions->len) : functions->len;

  flame_answer_begin_next (output, "functions");
  for (guint i = 0; i < n_rows && flame_output_progress (output, i, n_rows); i++)
    flame_answer_add_item (output, i,
                           describe_function (&g_array_index (functions, FlameFunction, i)));
}

static void
write_spans (GPtrArray *spans, const FlameWriteOptions *chosen, FlameOutput *output)
{
  guint n_rows = chosen->limit > 0 ? MIN (chosen->limit, spans->len) : spans->len;

  flame_answer_begin_next (output, "spans");
  for (guint i = 0; i < n_rows; i++)
    {
      const FlameRow *row = g_ptr_array_index (spans, i);
      JsonObject *json = json_object_new ();

      json_object_set_string_member (json, "name", row->label->name);
      json_object_set_int_member (json, "calls", row->n_calls);
      json_object_set_int_member (json, "total_ns", row->total_ns);
      json_object_set_int_member (json, "max_ns", row->max_ns);
      flame_answer_add_item (output, i, json);
    }
}

static void
write_json (FlameProfile *profile, const FlameWriteOptions *chosen, FlameOutput *output)
{
  g_autoptr (FlameTable) table = flame_table_new_for_scopes (profile);
  g_autoptr (GPtrArray) rows = flame_table_list_rows (table, chosen->filter, chosen->sort);
  g_autoptr (GPtrArray) spans = flame_table_take_spans (rows);
  JsonObject *json = json_object_new ();
  guint n_rows = chosen->limit > 0 ? MIN (chosen->limit, rows->len) : rows->len;

  flame_answer_begin (output, "scopes");
  for (guint i = 0; i < n_rows && flame_output_progress (output, i, n_rows); i++)
    flame_answer_add_item (output, i, describe_row (table, g_ptr_array_index (rows, i)));
  write_functions (profile, chosen, output);
  write_spans (spans, chosen, output);

  json_object_set_int_member (json, "duration_ns", flame_profile_get_length (profile));
  json_object_set_int_member (json, "min_duration_ns", profile->info.min_duration_ns);
  flame_answer_end (output, json, profile);
}

static int
run (char **operands, GError **error)
{
  static const FlameFormat json_format = { .write = write_json };
  FlameWriteOptions chosen = FLAME_WRITE_OPTIONS_INIT;
  g_autoptr (FlameProfile) profile = NULL;
  guint64 n_rows = wants_json ? 0 : DEFAULT_LIMIT;

  if (sort != NULL && !parse_column (sort, &chosen.sort))
    return flame_usage_error (error,
                              "--sort: “%s” is none of calls, self, self/call, total, total/call, "
                              "cpu, p50, p95, p99, max, name and location",
                              sort);
  if (limit != NULL && !g_ascii_string_to_unsigned (limit, 10, 0, G_MAXUINT64, &n_rows, NULL))
    return flame_usage_error (error, "--limit: “%s” is not a number of names", limit);

  chosen.limit = MIN (n_rows, G_MAXUINT);
  profile = flame_read_profile (operands[0], error);
  return flame_exit_status (
      profile != NULL &&
      flame_write_profile (profile, "-",
                           wants_json ? &json_format : flame_format_for_id ("text", NULL), &chosen,
                           error));
}

const FlameCommand flame_command_report = {
  .name = "report",
  .operands = "FILE",
  .summary = "Print the calls and times of each name",
  .details = "COLUMN is calls, self, self/call, total, total/call, cpu, p50, p95, p99, max, name\n"
             "or location. Without --limit, the table has " DEFAULT_LIMIT_S
             " names and the JSON has all.\n\n"
             "Examples:\n"
             "  flame-profiler report profile.flame\n"
             "  flame-profiler report profile.flame --sort self --limit 10\n"
             "  flame-profiler report profile.flame --filter slot --json",
  .flags = FLAME_COMMAND_READS_PROFILE | FLAME_COMMAND_WRITES_TABLE,
  .min_operands = 1,
  .max_operands = 1,
  .options = options,
  .run = run,
};
