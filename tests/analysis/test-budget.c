#include "libflame/analysis/flame-budget.h"
#include "libflame/base/flame-units.h"
#include "libflame/flame-error.h"
#include "tests/support/flame-test-profile.h"

#define MS FLAME_NS_PER_MS

static void
assert_parses (const char *text, const char *name, FlameColumn column, gint64 limit)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (FlameBudget) budget = flame_budget_parse (text, &error);

  g_assert_no_error (error);
  g_assert_cmpstr (budget->name, ==, name);
  g_assert_cmpint (budget->column, ==, column);
  g_assert_cmpint (budget->limit, ==, limit);
}

static void
test_a_name_may_hold_anything (void)
{
  assert_parses ("parse:p95<=5ms", "parse", FLAME_COLUMN_P95, 5 * MS);
  assert_parses ("[SIG] A::b: Mean <= 1,5 S", "[SIG] A::b", FLAME_COLUMN_TOTAL_PER_CALL, 1500 * MS);
  assert_parses ("operator<=:calls<=0", "operator<=", FLAME_COLUMN_CALLS, 0);
}

static void
test_a_bad_budget_is_named_with_its_fault (void)
{
  static const char *const faults[][2] = {
    { "", "NAME:STAT<=LIMIT" },
    { "a:max", "NAME:STAT<=LIMIT" },
    { ":max<=1s", "NAME:STAT<=LIMIT" },
    { "a<=1:2", "NAME:STAT<=LIMIT" },
    { "a:p90<=1s", "“p90” is none" },
    { "a:max<=5", "“5” is not a duration" },
    { "a:max<=", "not a duration" },
    { "a:calls<=1ms", "not a number of calls" },
    { "a:calls<=-1", "not a number of calls" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (faults); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_null (flame_budget_parse (faults[i][0], &error));
      g_assert_error (error, FLAME_ERROR, FLAME_ERROR_INVALID);
      g_assert_nonnull (strstr (error->message, faults[i][0]));
      g_assert_nonnull (strstr (error->message, faults[i][1]));
    }
}

/* @pattern is for "ok: " or "FAIL: " and the finding. */
static void
assert_verdict (FlameProfile *profile, const char *text, const char *pattern)
{
  g_autoptr (FlameBudget) budget = flame_budget_parse (text, NULL);
  g_autoptr (FlameTable) table = flame_table_new (profile, NULL);
  g_autofree char *finding = NULL;
  gboolean passed = flame_budget_check (budget, table, &finding);
  g_autofree char *verdict = g_strconcat (passed ? "ok: " : "FAIL: ", finding, NULL);

  if (!g_pattern_match_simple (pattern, verdict))
    g_assert_cmpstr (verdict, ==, pattern);
}

static void
test_a_limit_may_be_reached_but_not_passed (void)
{
  g_autoptr (FlameProfile) profile = flame_test_profile_new ("a 0 4 { b 1 2 } a 10 12", 0);

  assert_verdict (profile, "a:calls<=2", "ok: measured 2");
  assert_verdict (profile, "a:calls<=1", "FAIL: measured 2");
  assert_verdict (profile, "a:total<=6ms", "ok: measured 6 ms");
  assert_verdict (profile, " a :self<=1ms", "FAIL: measured 5 ms");
  assert_verdict (profile, "a:mean<=1s", "ok: measured 3 ms");
  assert_verdict (profile, "a:max<=3.999ms", "FAIL: measured 4 ms, 1 µs over");
}

static void
test_a_name_that_never_ran_gets_the_nearest (void)
{
  g_autoptr (FlameProfile) profile =
      flame_test_profile_new ("draw 0 9 Parser::parse_header 10 12 on_save 12 13", 0);
  g_autoptr (FlameProfile) empty = flame_test_profile_new ("", 0);

  assert_verdict (profile, "darw:calls<=9", "FAIL: never ran*“draw”");
  assert_verdict (profile, "parse_header:max<=1s", "FAIL: never ran*“Parser::parse_header”");
  assert_verdict (profile, "[SLOT] ON_SAVE:max<=1s", "FAIL: never ran*“on_save”");
  assert_verdict (empty, "draw:max<=1s", "FAIL: never ran: the profile has no scopes");
}

static void
test_a_bound_decides_only_what_it_can (void)
{
  g_autoptr (FlameProfile) profile = flame_test_profile_new ("a 0 0.2 a 1 1.4", MS);

  assert_verdict (profile, "a:p95<=1ms", "ok: measured ≤ 1 ms");
  assert_verdict (profile, "a:p95<=500us", "ok: measured ≤ 400 µs");
  assert_verdict (profile, "a:p50<=300us", "FAIL: cannot be decided*--min-duration*");
}

static void
test_dropped_calls_leave_percentiles_undecided (void)
{
  g_autoptr (FlameBuilder) builder = flame_builder_new ();
  FlameThreadBuilder *thread = flame_builder_add_thread (builder, 1, 1);
  g_autoptr (FlameProfile) profile = NULL;

  flame_test_add_scopes (builder, thread, "gone 0 10 a 10 50 a 60 62");
  flame_thread_builder_drop_until (thread, 55 * MS);
  profile = flame_builder_build (builder);

  assert_verdict (profile, "a:p95<=5ms", "FAIL: cannot be decided*--buffer");
  assert_verdict (profile, "gone:p95<=5ms", "FAIL: cannot be decided*--buffer");
  assert_verdict (profile, "a:p95<=40ms", "ok: measured ≤ 40 ms");
  assert_verdict (profile, "a:total<=42ms", "ok: measured 42 ms");
}

/* The listed ones last 100 ms, 200 ms and so on, and the others 60 ms. */
static FlameProfile *
create_stalls (int n_listed, int n_unlisted)
{
  g_autoptr (FlameBuilder) builder = flame_builder_new ();
  FlameThreadBuilder *thread = flame_builder_add_thread (builder, 1, 1);
  FlameThreadInfo *info = flame_thread_builder_get_info (thread);

  flame_builder_get_info (builder)->stall_ns = 50 * MS;
  info->n_iterations = 1000;
  info->n_stalls = n_listed + n_unlisted;
  info->stalled_ns = 60 * MS * n_unlisted;
  for (gint64 i = 1; i <= n_listed; i++)
    {
      g_autoptr (FlameStall) stall = flame_stall_new ();

      stall->event = (FlameEvent){ i * 1000 * MS, i * 1100 * MS };
      info->stalled_ns += i * 100 * MS;
      flame_thread_builder_add_stall (thread, stall);
    }
  return flame_builder_build (builder);
}

static void
test_stalls_have_budgets_too (void)
{
  g_autoptr (FlameProfile) unwatched = flame_test_profile_new ("a 0 500", 0);
  g_autoptr (FlameProfile) calm = create_stalls (0, 0);
  g_autoptr (FlameProfile) few = create_stalls (3, 0);
  g_autoptr (FlameProfile) many = create_stalls (3, 17);

  assert_verdict (unwatched, "(stall):calls<=0", "FAIL: cannot be decided: no main loop*");
  assert_verdict (calm, "(stall):calls<=0", "ok: measured 0");
  assert_verdict (calm, "(stall):max<=100ms", "ok: measured ≤ 50 ms");
  assert_verdict (calm, "(stall):max<=16ms", "FAIL: cannot be decided*FLAME_PROFILER_STALL");
  assert_verdict (calm, "stall:max<=1s", "FAIL: never ran*“(stall)”");
  assert_verdict (few, "(stall):max<=100ms", "FAIL: measured 300 ms");
  assert_verdict (few, "(stall):p50<=1s", "ok: measured 200 ms");
  assert_verdict (few, "(stall):total<=1s", "ok: measured 600 ms");
  assert_verdict (many, "(stall):calls<=3", "FAIL: measured 20");
  assert_verdict (many, "(stall):mean<=1s", "ok: measured 81 ms");
  assert_verdict (many, "(stall):p95<=1s", "ok: measured 200 ms");
  assert_verdict (many, "(stall):p50<=70ms", "FAIL: cannot be decided*≤ 100 ms*");
}

static void
test_regressions_compare_means_and_ignore_noise (void)
{
  g_autoptr (FlameProfile) before = flame_test_profile_new (
      "slower 0 10 edge 10 30 often 30 40 tiny 40 40.1 hot 41 41.2 gone 50 60", MS);
  g_autoptr (FlameProfile) after =
      flame_test_profile_new ("slower 0 12 edge 20 42 often 50 60 often 60 70 tiny 70 70.9 "
                              "hot 71 71.8 hot 72 72.8 new 80 99",
                              MS);
  g_autoptr (FlameTable) baseline = flame_table_new (before, NULL);
  g_autoptr (FlameTable) table = flame_table_new (after, NULL);
  const char *expected[] = {
    "slower: mean 12 ms, was 10 ms (+20%)",
    "hot: mean 800 µs, was 200 µs (+300%)",
    NULL,
  };
  guint n_compared;
  g_auto (GStrv) regressions = flame_find_regressions (baseline, table, 10, &n_compared);

  g_assert_cmpstrv (regressions, expected);
  g_assert_cmpuint (n_compared, ==, 5);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/budget/a-name-may-hold-anything", test_a_name_may_hold_anything);
  g_test_add_func ("/budget/a-bad-budget-is-named-with-its-fault",
                   test_a_bad_budget_is_named_with_its_fault);
  g_test_add_func ("/budget/a-limit-may-be-reached-but-not-passed",
                   test_a_limit_may_be_reached_but_not_passed);
  g_test_add_func ("/budget/a-name-that-never-ran-gets-the-nearest",
                   test_a_name_that_never_ran_gets_the_nearest);
  g_test_add_func ("/budget/a-bound-decides-only-what-it-can",
                   test_a_bound_decides_only_what_it_can);
  g_test_add_func ("/budget/dropped-calls-leave-percentiles-undecided",
                   test_dropped_calls_leave_percentiles_undecided);
  g_test_add_func ("/budget/stalls-have-budgets-too", test_stalls_have_budgets_too);
  g_test_add_func ("/budget/regressions-compare-means-and-ignore-noise",
                   test_regressions_compare_means_and_ignore_noise);
  return g_test_run ();
}
