/* What users type: durations, sizes, percentages and budgets. */

#include <math.h>

#include "libflame/analysis/flame-budget.h"
#include "libflame/base/flame-units.h"
#include "tests/fuzz/fuzz.h"

static void
check_outcome (gboolean is_parsed, gboolean makes_sense, GError **error)
{
  g_assert_true (is_parsed == (*error == NULL));
  g_assert_true (is_parsed ? makes_sense : g_utf8_validate ((*error)->message, -1, NULL));
  g_clear_error (error);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autofree char *text = g_string_free (g_string_new_len ((const char *) data, size), FALSE);
  g_autoptr (FlameBudget) budget = NULL;
  GError *error = NULL;
  gboolean is_parsed;
  gint64 value = -1;
  double percent = -1;

  is_parsed = flame_parse_duration (text, &value, &error);
  check_outcome (is_parsed, value >= 0, &error);

  is_parsed = flame_parse_size (text, &value, &error);
  check_outcome (is_parsed, value >= 0, &error);

  is_parsed = flame_parse_percent (text, &percent, &error);
  check_outcome (is_parsed, isfinite (percent) && percent >= 0, &error);

  budget = flame_budget_parse (text, &error);
  check_outcome (budget != NULL, budget != NULL && budget->limit >= 0, &error);
  return 0;
}
