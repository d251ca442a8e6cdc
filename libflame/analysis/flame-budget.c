/* Checks a profile against limits and against a baseline. What cannot be decided fails. */

#include "libflame/analysis/flame-budget.h"

#include "libflame/analysis/flame-diff.h"
#include "libflame/analysis/flame-figures.h"
#include "libflame/analysis/flame-stalls.h"
#include "libflame/analysis/flame-text.h"
#include "libflame/flame-error.h"

static const struct
{
  const char *name;
  FlameColumn column;
} stats[] = {
  { "calls", FLAME_COLUMN_CALLS }, { "total", FLAME_COLUMN_TOTAL },
  { "self", FLAME_COLUMN_SELF },   { "mean", FLAME_COLUMN_TOTAL_PER_CALL },
  { "p50", FLAME_COLUMN_P50 },     { "p95", FLAME_COLUMN_P95 },
  { "p99", FLAME_COLUMN_P99 },     { "max", FLAME_COLUMN_MAX },
};

static gboolean
parse_stat (FlameBudget *self, const char *text, GError **error)
{
  for (gsize i = 0; i < G_N_ELEMENTS (stats); i++)
    if (g_ascii_strcasecmp (text, stats[i].name) == 0)
      {
        self->column = stats[i].column;
        return TRUE;
      }

  g_set_error (error, FLAME_ERROR, FLAME_ERROR_INVALID,
               "“%s” is none of calls, total, self, mean, p50, p95, p99 and max", text);
  return FALSE;
}

static gboolean
parse_limit (FlameBudget *self, const char *text, GError **error)
{
  if (self->column != FLAME_COLUMN_CALLS)
    return flame_parse_duration (text, &self->limit, error);
  if (g_ascii_string_to_signed (text, 10, 0, G_MAXINT64, &self->limit, NULL))
    return TRUE;

  g_set_error (error, FLAME_ERROR, FLAME_ERROR_INVALID,
               "“%s” is not a number of calls, such as 1000", text);
  return FALSE;
}

FlameBudget *
flame_budget_parse (const char *text, GError **error)
{
  g_autoptr (FlameBudget) self = g_new0 (FlameBudget, 1);
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  g_autofree char *fields = g_strdup (valid);
  char *sign = g_strrstr (fields, "<=");
  char *colon = sign != NULL ? memrchr (fields, ':', sign - fields) : NULL;

  if (colon == NULL || colon == fields)
    g_set_error_literal (error, FLAME_ERROR, FLAME_ERROR_INVALID,
                         "write NAME:STAT<=LIMIT in quotes, as in 'parse:p95<=5ms'");
  else
    {
      *colon = *sign = '\0';
      self->name = g_strdup (fields);
      if (parse_stat (self, g_strstrip (colon + 1), error) &&
          parse_limit (self, g_strstrip (sign + strlen ("<=")), error))
        return g_steal_pointer (&self);
    }

  g_prefix_error (error, "Bad budget “%s”: ", valid);
  return NULL;
}

void
flame_budget_free (FlameBudget *self)
{
  g_free (self->name);
  g_free (self);
}

static char *
describe_measured (const FlameBudget *self, FlameFigure figure)
{
  g_autofree char *text = flame_figure_format (figure, self->column);
  g_autofree char *limit = flame_figure_format ((FlameFigure){ self->limit }, self->column);
  g_autofree char *excess = flame_format_duration (figure.value - self->limit);

  /* Rounding must not make a failure look like a pass. */
  if (figure.value > self->limit && g_str_equal (text, limit))
    return g_strdup_printf ("measured %s, %s over", text, excess);
  return g_strdup_printf ("measured %s", text);
}

/* If @figure is not exact, the budget is still kept when @max, the longest call, is within it.
 * @vagueness tells the user why a figure is only an upper bound. */
static gboolean
judge (const FlameBudget *self,
       FlameFigure figure,
       FlameFigure max,
       const char *vagueness,
       char **finding)
{
  gboolean is_bounded = figure.kind == FLAME_FIGURE_AT_MOST && figure.value <= self->limit;
  g_autofree char *text = NULL;

  if (figure.kind != FLAME_FIGURE_EXACT && max.kind == FLAME_FIGURE_EXACT &&
      max.value <= self->limit && !is_bounded)
    {
      figure = (FlameFigure){ max.value, FLAME_FIGURE_AT_MOST };
      is_bounded = TRUE;
    }

  if (figure.kind == FLAME_FIGURE_EXACT || is_bounded)
    {
      *finding = describe_measured (self, figure);
      return figure.value <= self->limit;
    }

  text = flame_figure_format (figure, self->column);
  if (figure.kind == FLAME_FIGURE_AT_MOST)
    *finding = g_strdup_printf ("cannot be decided: measured %s, and %s", text, vagueness);
  else if (figure.kind == FLAME_FIGURE_RECENT || max.kind == FLAME_FIGURE_EXACT)
    *finding = g_strdup_printf ("cannot be decided: measured %s, as older calls have left the "
                                "timeline; record with a larger --buffer",
                                text);
  else
    *finding = g_strdup ("cannot be decided: the profile does not have single calls; "
                         "put the budget on total or self");
  return FALSE;
}

static gboolean
check_stalls (const FlameBudget *self, FlameProfile *profile, char **finding)
{
  if (flame_stalls_were_watched (profile))
    return judge (self, flame_stalls_get_figure (profile, self->column),
                  flame_stalls_get_figure (profile, FLAME_COLUMN_MAX),
                  flame_stalls_count (profile, NULL) > 0
                      ? "only the worst stalls are kept"
                      : "anything shorter is no stall; record with a lower FLAME_PROFILER_STALL",
                  finding);

  *finding = g_strdup ("cannot be decided: no main loop was watched for stalls in this profile");
  return FALSE;
}

static char *
describe_missing (const FlameTable *table, const char *name)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  const char *nearest;

  for (guint i = 0; i < table->n_rows; i++)
    g_ptr_array_add (names, (gpointer) table->rows[i].label->name);
  if (flame_stalls_were_watched (table->tree->profile))
    g_ptr_array_add (names, (gpointer) FLAME_NAME_STALL);

  nearest = flame_name_find_nearest (name, (const char *const *) names->pdata, names->len);
  if (nearest == NULL)
    return g_strdup ("never ran: the profile has no scopes");
  return g_strdup_printf ("never ran; the nearest name is “%s”", nearest);
}

gboolean
flame_budget_check (const FlameBudget *self, const FlameTable *table, char **finding)
{
  g_autofree char *stripped = g_strstrip (g_strdup (self->name));
  const FlameRow *row = flame_table_find (table, self->name);
  FlameFigure max = { 0, FLAME_FIGURE_UNKNOWN };

  if (g_str_equal (stripped, FLAME_NAME_STALL))
    return check_stalls (self, table->tree->profile, finding);

  if (row == NULL)
    row = flame_table_find (table, stripped);
  if (row == NULL)
    {
      *finding = describe_missing (table, stripped);
      return FALSE;
    }

  if (self->column != FLAME_COLUMN_CALLS)
    max = flame_table_get_figure (table, row, FLAME_COLUMN_MAX);
  return judge (self, flame_table_get_figure (table, row, self->column), max,
                "shorter calls are only counted; record with --min-duration 0", finding);
}

static char *
describe_regression (const char *name, gint64 baseline_ns, gint64 mean_ns)
{
  g_autofree char *before = flame_format_duration (baseline_ns);
  g_autofree char *after = flame_format_duration (mean_ns);
  g_autofree char *percent = flame_change_format_percent (baseline_ns, mean_ns);

  return g_strdup_printf ("%s: mean %s, was %s (%s)", name, after, before, percent);
}

GStrv
flame_find_regressions (const FlameTable *baseline,
                        const FlameTable *table,
                        double max_percent,
                        guint *n_compared)
{
  g_autoptr (GArray) changes = flame_diff_tables (baseline, table);
  g_autoptr (GStrvBuilder) sentences = g_strv_builder_new ();

  *n_compared = 0;
  for (guint i = 0; i < changes->len; i++)
    {
      const FlameChange *change = &g_array_index (changes, FlameChange, i);
      g_autofree char *sentence = NULL;
      FlameFigure before;
      FlameFigure after;
      double growth_ns;

      if (change->baseline_row == NULL || change->row == NULL)
        continue;

      before = flame_table_get_figure (baseline, change->baseline_row, FLAME_COLUMN_TOTAL_PER_CALL);
      after = flame_table_get_figure (table, change->row, FLAME_COLUMN_TOTAL_PER_CALL);
      if (before.kind != FLAME_FIGURE_EXACT || after.kind != FLAME_FIGURE_EXACT)
        continue;

      ++*n_compared;
      growth_ns = after.value - before.value;
      if (growth_ns * 100 <= before.value * max_percent ||
          growth_ns * change->row->n_outermost_calls < FLAME_REGRESSION_NOISE_NS)
        continue;

      sentence = describe_regression (change->label->name, before.value, after.value);
      g_strv_builder_add (sentences, sentence);
    }
  return g_strv_builder_end (sentences);
}
