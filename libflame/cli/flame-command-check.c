#include "libflame/analysis/flame-budget.h"
#include "libflame/analysis/flame-notes.h"
#include "libflame/analysis/flame-text.h"
#include "libflame/base/flame-units.h"
#include "libflame/cli/flame-profiles.h"
#include "libflame/cli/flame-terminal.h"
#include "libflame/formats/flame-grid.h"

#define DEFAULT_MAX_REGRESSION_PERCENT 10

static GStrv budget_texts;
static char *baseline_path;
static char *max_regression;

static const GOptionEntry options[] = {
  { "budget", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &budget_texts, "A limit; may be repeated",
    "'NAME:STAT<=LIMIT'" },
  { "baseline", 0, 0, G_OPTION_ARG_FILENAME, &baseline_path, "A profile to compare means with",
    "FILE" },
  { "max-regression", 0, 0, G_OPTION_ARG_FILENAME, &max_regression,
    "How much a mean may grow; 10% by default", "PERCENT" },
  G_OPTION_ENTRY_NULL,
};

/* Begins a line. Returns @passed. */
static gboolean
write_verdict (FlameOutput *output, gboolean passed)
{
  const char *style = passed ? FLAME_STYLE_GOOD : FLAME_STYLE_BAD;

  flame_output_styled (output, flame_terminal_wants_color () ? style : NULL,
                       passed ? "ok    " : "FAIL  ");
  return passed;
}

static gboolean
check_budgets (FlameOutput *output, GPtrArray *budgets, const FlameTable *table)
{
  gboolean passed = TRUE;

  for (guint i = 0; i < budgets->len; i++)
    {
      g_autofree char *finding = NULL;

      passed &= write_verdict (
          output, flame_budget_check (g_ptr_array_index (budgets, i), table, &finding));
      flame_output_line (output, "%s  %s", budget_texts[i], finding);
    }
  return passed;
}

static void
write_failures (FlameOutput *output, GStrv sentences)
{
  for (char **sentence = sentences; *sentence != NULL; sentence++)
    {
      write_verdict (output, FALSE);
      flame_output_line (output, "%s", *sentence);
    }
}

static gboolean
check_baseline (FlameOutput *output,
                const FlameTable *baseline,
                const FlameTable *table,
                double max_percent)
{
  g_auto (FlameComparison) result = flame_compare_means (baseline, table, max_percent);
  g_autofree char *count = flame_format_count (result.n_compared);
  g_autofree char *noise = flame_format_duration (FLAME_REGRESSION_NOISE_NS);
  g_autofree char *undecided =
      result.n_undecided > 0 ? g_strdup_printf (", and %u cannot be decided", result.n_undecided)
                             : g_strdup ("");
  char percent[G_ASCII_DTOSTR_BUF_SIZE];
  gboolean passed;

  write_failures (output, result.regressions);
  write_failures (output, result.doubts);

  passed = write_verdict (output, result.n_compared > 0 && result.regressions[0] == NULL &&
                                      result.n_undecided == 0);
  if (result.n_compared == 0)
    flame_output_line (output, "baseline  cannot be decided: no name has a mean in both profiles");
  else
    flame_output_line (output,
                       "baseline  %u of %s means grew by more than %s%%%s; growth of under %s over "
                       "all calls is ignored",
                       g_strv_length (result.regressions), count,
                       g_ascii_formatd (percent, sizeof percent, "%g", max_percent), undecided,
                       noise);
  return passed;
}

static GPtrArray *
parse_budgets (GError **error)
{
  g_autoptr (GPtrArray) budgets =
      g_ptr_array_new_with_free_func ((GDestroyNotify) flame_budget_free);

  for (guint i = 0; budget_texts != NULL && budget_texts[i] != NULL; i++)
    {
      FlameBudget *budget = flame_budget_parse (budget_texts[i], error);

      if (budget == NULL)
        return NULL;
      g_ptr_array_add (budgets, budget);
    }
  return g_steal_pointer (&budgets);
}

/* Prints the notes on standard error, since standard output has only the verdicts. */
static FlameTable *
read_table (const char *path, GError **error)
{
  g_autoptr (FlameProfile) profile = flame_read_profile (path, error);
  g_auto (GStrv) notes = profile != NULL ? flame_profile_get_notes (profile) : NULL;

  for (guint i = 0; notes != NULL && notes[i] != NULL; i++)
    flame_terminal_say ("%s: %s", path, notes[i]);
  return profile != NULL ? flame_budget_table_new (profile) : NULL;
}

static int
run (char **operands, GError **error)
{
  double max_percent = DEFAULT_MAX_REGRESSION_PERCENT;
  g_autoptr (GPtrArray) budgets = NULL;
  g_autoptr (FlameTable) table = NULL;
  g_autoptr (FlameTable) baseline = NULL;
  g_autoptr (FlameOutput) output = NULL;
  gboolean passed;

  if (max_regression != NULL && baseline_path == NULL)
    return flame_usage_error (error, "--max-regression needs a --baseline");
  if (budget_texts == NULL && baseline_path == NULL)
    return flame_usage_error (error, "There is nothing to check: give a --budget or a --baseline");
  if (max_regression != NULL && !flame_parse_percent (max_regression, &max_percent, error))
    return flame_option_error (error, "--max-regression");

  if ((budgets = parse_budgets (error)) == NULL ||
      (table = read_table (operands[0], error)) == NULL ||
      (baseline_path != NULL && (baseline = read_table (baseline_path, error)) == NULL) ||
      (output = flame_output_open ("-", NULL, error)) == NULL)
    return FLAME_EXIT_TROUBLE;

  passed = check_budgets (output, budgets, table);
  if (baseline != NULL)
    passed &= check_baseline (output, baseline, table, max_percent);

  if (!flame_output_finish (output, error))
    return FLAME_EXIT_TROUBLE;
  return passed ? FLAME_EXIT_SUCCESS : FLAME_EXIT_OVER_BUDGET;
}

const FlameCommand flame_command_check = {
  .name = "check",
  .operands = "FILE",
  .summary = "Fail if a profile is over a budget, or slower than a baseline",
  .details = "NAME is that of a scope or of spans, or else (stall), (startup) or (frame). STAT is\n"
             "calls, total, self, mean, p50, p95, p99 or max. A budget also fails if its name\n"
             "never ran, or if the profile cannot decide it. A slower mean is ignored if it adds\n"
             "less than 1 ms over all calls.\n\n"
             "Examples:\n"
             "  flame-profiler check profile.flame --budget 'parse:p95<=20ms'\n"
             "  flame-profiler check profile.flame --budget '(stall):max<=100ms'\n"
             "  flame-profiler check profile.flame --baseline baseline.flame --max-regression 25%",
  .flags = FLAME_COMMAND_READS_PROFILE,
  .min_operands = 1,
  .max_operands = 1,
  .options = options,
  .run = run,
};
