#include <math.h>

#include "libflame/analysis/flame-table.h"
#include "libflame/analysis/flame-text.h"
#include "libflame/analysis/flame-walk.h"
#include "libflame/base/flame-units.h"
#include "tests/support/flame-test-profile.h"

#define MS FLAME_NS_PER_MS
#define N_SEEDS 200

/* Every figure of a row, in the order of the columns. */
static void
assert_row (const FlameTable *table, const char *name, const char *expected)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (FlameColumn column = FLAME_COLUMN_CALLS; column <= FLAME_COLUMN_CPU; column++)
    {
      g_autofree char *cell = flame_table_format (table, flame_table_find (table, name), column);

      g_string_append_printf (text, "%s%s", text->len > 0 ? "|" : "", cell);
    }
  g_assert_cmpstr (text->str, ==, expected);
}

static FlameTable *
create_table (const char *scopes, gint64 min_duration_ns)
{
  g_autoptr (FlameProfile) profile = flame_test_profile_new (scopes, min_duration_ns);

  return flame_table_new (profile, NULL);
}

static void
test_recursion_counts_once_in_totals (void)
{
  g_autoptr (FlameTable) table = create_table ("f 0 12 { g 1 11 { f 2 10 { g 3 5 } } }", 0);
  const FlameEdge expected[] = {
    { .caller = 0,
      .callee = 1,
      .n_calls = 2,
      .n_outermost_calls = 1,
      .outermost_ns = 10 * MS,
      .total_ns = 10 * MS,
      .self_ns = 4 * MS },
    { .caller = 1, .callee = 0, .n_calls = 1, .total_ns = 8 * MS, .self_ns = 6 * MS },
  };

  assert_row (table, "f", "2|8 ms|4 ms|12 ms|12 ms|8 ms|12 ms|12 ms|12 ms|–");
  assert_row (table, "g", "2|4 ms|2 ms|10 ms|10 ms|2 ms|10 ms|10 ms|10 ms|–");
  g_assert_cmpmem (table->edges, table->n_edges * sizeof (FlameEdge), expected, sizeof expected);
  g_assert_null (flame_table_find (table, "h"));
  g_assert_null (flame_table_find_label (table, 0));
  g_assert_null (flame_table_find_label (table, 1000));
}

static void
test_a_percentile_among_short_calls_is_a_bound (void)
{
  g_autoptr (FlameTable) table = create_table ("a 0 0.5 a 1 1.5 a 2 3 a 4 10", MS);

  assert_row (table, "a", "4|8 ms|2 ms|8 ms|2 ms|≤ 1 ms|6 ms|6 ms|6 ms|–");
}

static void
test_percentiles_say_when_calls_were_dropped (void)
{
  g_autoptr (FlameBuilder) builder = flame_builder_new ();
  FlameThreadBuilder *thread = flame_builder_add_thread (builder, 1, 1);
  g_autoptr (FlameProfile) profile = NULL;
  g_autoptr (FlameTable) table = NULL;

  flame_test_add_scopes (builder, thread, "gone 0 2 a 2 52 a 60 62 a 70 76 late 80 83");
  flame_thread_builder_drop_until (thread, 55 * MS);
  profile = flame_builder_build (builder);
  table = flame_table_new (profile, NULL);

  assert_row (table, "a", "3|58 ms|19.3 ms|58 ms|19.3 ms|~6 ms|~6 ms|~6 ms|50 ms|–");
  assert_row (table, "gone", "1|2 ms|2 ms|2 ms|2 ms|–|–|–|2 ms|–");
  assert_row (table, "late", "1|3 ms|3 ms|3 ms|3 ms|3 ms|3 ms|3 ms|3 ms|–");
  g_assert_null (flame_table_find (table, "gone")->slowest);
}

static void
test_weighted_stacks_have_no_calls (void)
{
  g_autoptr (FlameBuilder) builder = flame_builder_new ();
  g_autoptr (FlameProfile) profile = NULL;
  g_autoptr (FlameTable) table = NULL;

  flame_builder_get_info (builder)->flags = FLAME_PROFILE_SAMPLED;
  flame_test_add_scopes (builder, flame_builder_add_thread (builder, 1, 1), "a 0 5 { b 0 2 }");
  profile = flame_builder_build (builder);
  table = flame_table_new (profile, NULL);

  assert_row (table, "a", "–|3 ms|–|5 ms|–|–|–|–|–|–");
}

static void
assert_listed (const FlameTable *table, const char *filter, FlameColumn sort, const char *expected)
{
  g_autoptr (GPtrArray) rows = flame_table_list_rows (table, filter, sort);
  g_autoptr (GString) names = g_string_new (NULL);

  for (guint i = 0; i < rows->len; i++)
    g_string_append_printf (names, "%s ", ((FlameRow *) g_ptr_array_index (rows, i))->label->name);
  g_assert_cmpstr (g_strchomp (names->str), ==, expected);
}

static void
test_rows_sort_and_filter_in_any_case (void)
{
  g_autoptr (FlameTable) table = create_table ("b 0 9 { Über 0 2 Über 2 4 C 4 8 } a 10 15", 0);
  const FlameLabel located = { "parse", "src/Reader.c", 12 };

  assert_listed (table, NULL, FLAME_COLUMN_TOTAL, "b a C Über");
  assert_listed (table, NULL, FLAME_COLUMN_SELF, "a C Über b");
  assert_listed (table, NULL, FLAME_COLUMN_CALLS, "Über b a C");
  assert_listed (table, NULL, FLAME_COLUMN_NAME, "a b C Über");
  assert_listed (table, "B", FLAME_COLUMN_TOTAL, "b Über");
  assert_listed (table,
                 "u\xcc\x88"
                 "BER",
                 FLAME_COLUMN_TOTAL, "Über");
  assert_listed (table, "\xff", FLAME_COLUMN_TOTAL, "");
  g_assert_true (flame_label_matches (&located, "reader.c:12"));
}

/* What a plain reading of a whole timeline says about one name. */
static void
measure_name (FlameProfile *profile, const char *name, FlameRow *row, GArray *durations)
{
  for (guint i = 0; i < profile->n_threads; i++)
    {
      const FlameThread *thread = profile->threads[i];
      g_autoptr (FlameWalk) walk = flame_walk_new (profile, thread);
      guint n_open = 0;
      FlameStep step;

      while (flame_walk_next (walk, &step))
        {
          gint64 duration_ns = step.end_ns - step.start_ns;

          if (step.scope == NULL ||
              !g_str_equal (flame_profile_get_path_label (profile, thread, step.scope->id)->name,
                            name))
            continue;

          if (step.kind == FLAME_STEP_GAP)
            row->self_ns += duration_ns;
          else if (step.kind == FLAME_STEP_ENTER)
            n_open++;
          else
            {
              g_array_append_val (durations, duration_ns);
              row->total_ns += --n_open == 0 ? duration_ns : 0;
              row->cpu_ns += n_open == 0 ? step.scope->cpu_ns : 0;
            }
        }
    }
}

static int
compare_durations (gconstpointer a, gconstpointer b)
{
  return (*(const gint64 *) a > *(const gint64 *) b) - (*(const gint64 *) a < *(const gint64 *) b);
}

static gint64
get_percentile (GArray *sorted, guint percent)
{
  return g_array_index (sorted, gint64, (guint) ceil (sorted->len * percent / 100.0) - 1);
}

static void
assert_agrees_with_timeline (FlameProfile *profile, const FlameRange *range)
{
  g_autoptr (FlameTable) table = flame_table_new (profile, range);

  g_assert_cmpuint (table->n_rows, >, 0);
  for (const FlameRow *row = table->rows; row < table->rows + table->n_rows; row++)
    {
      g_autoptr (GArray) durations = g_array_new (FALSE, FALSE, sizeof (gint64));
      FlameRow expected = { 0 };

      measure_name (profile, row->label->name, &expected, durations);
      g_array_sort (durations, compare_durations);

      g_assert_cmpint (row->n_calls, ==, durations->len);
      g_assert_cmpint (row->self_ns, ==, expected.self_ns);
      g_assert_cmpint (row->total_ns, ==, expected.total_ns);
      g_assert_cmpint (row->cpu_ns, ==, expected.cpu_ns);
      g_assert_cmpint (row->p50.value, ==, get_percentile (durations, 50));
      g_assert_cmpint (row->p95.value, ==, get_percentile (durations, 95));
      g_assert_cmpint (row->p99.value, ==, get_percentile (durations, 99));
      g_assert_cmpint (row->max_ns, ==, get_percentile (durations, 100));
      g_assert_cmpint (row->max_ns, ==, flame_event_get_duration (row->slowest));
    }
}

static void
test_figures_agree_with_a_plain_reference (void)
{
  for (guint32 seed = 0; seed < N_SEEDS; seed++)
    {
      g_autoptr (FlameProfile) profile = flame_test_profile_new_random (seed);

      if (profile->info.min_duration_ns == 0)
        assert_agrees_with_timeline (profile, seed % 2 ? NULL : &(FlameRange){ 0, G_MAXINT64 });
    }

  for (FlameTestShape shape = 0; shape <= FLAME_TEST_SHAPE_NAMES; shape++)
    {
      g_autoptr (FlameProfile) profile =
          flame_test_profile_new_large (shape, shape == FLAME_TEST_SHAPE_NAMES ? 300 : 20000);

      assert_agrees_with_timeline (profile, NULL);
    }
}

static void
test_edges_account_for_all_but_outermost_scopes (void)
{
  for (guint32 seed = 0; seed < N_SEEDS; seed++)
    {
      g_autoptr (FlameProfile) profile = flame_test_profile_new_random (seed);
      g_autoptr (FlameTable) table = flame_table_new (profile, NULL);
      const FlameNode *root = table->tree->nodes;

      for (guint i = 0; i < table->n_rows; i++)
        {
          FlameRow sum = { 0 };

          for (const FlameEdge *edge = table->rows[i].first_in; edge != NULL; edge = edge->next_in)
            {
              g_assert_cmpuint (edge->callee, ==, i);
              sum.n_calls += edge->n_calls;
              sum.total_ns += edge->outermost_ns;
              sum.self_ns += edge->self_ns;
            }
          for (const FlameNode *node = root + 1; node <= root + root->n_children; node++)
            if (flame_table_find_label (table, node->label) == &table->rows[i])
              {
                sum.n_calls += node->n_calls;
                sum.total_ns += node->total_ns;
                sum.self_ns += node->self_ns;
              }

          g_assert_cmpint (sum.n_calls, ==, table->rows[i].n_calls);
          g_assert_cmpint (sum.total_ns, ==, table->rows[i].total_ns);
          g_assert_cmpint (sum.self_ns, ==, table->rows[i].self_ns);
        }
    }
}

static void
assert_text (char *text, const char *expected)
{
  g_assert_cmpstr (text, ==, expected);
  g_free (text);
}

static void
test_text_is_grouped_and_harmless (void)
{
  assert_text (flame_format_count (999), "999");
  assert_text (flame_format_count (1234567), "1,234,567");
  assert_text (flame_format_count (-123456), "-123,456");
  assert_text (flame_text_make_printable ("ü\033[2J\r\n\xc2\x9b\xff"), "ü\\x1b[2J\\x0d\\n\\u009b�");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/table/recursion-counts-once-in-totals", test_recursion_counts_once_in_totals);
  g_test_add_func ("/table/a-percentile-among-short-calls-is-a-bound",
                   test_a_percentile_among_short_calls_is_a_bound);
  g_test_add_func ("/table/percentiles-say-when-calls-were-dropped",
                   test_percentiles_say_when_calls_were_dropped);
  g_test_add_func ("/table/weighted-stacks-have-no-calls", test_weighted_stacks_have_no_calls);
  g_test_add_func ("/table/rows-sort-and-filter-in-any-case",
                   test_rows_sort_and_filter_in_any_case);
  g_test_add_func ("/table/figures-agree-with-a-plain-reference",
                   test_figures_agree_with_a_plain_reference);
  g_test_add_func ("/table/edges-account-for-all-but-outermost-scopes",
                   test_edges_account_for_all_but_outermost_scopes);
  g_test_add_func ("/table/text-is-grouped-and-harmless", test_text_is_grouped_and_harmless);
  return g_test_run ();
}
