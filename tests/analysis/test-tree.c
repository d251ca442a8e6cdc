#include "libflame/analysis/flame-diff.h"
#include "libflame/base/flame-units.h"
#include "tests/support/flame-test-profile.h"

#define MS FLAME_NS_PER_MS
#define N_SEEDS 200

/* The names from the root, as in "a/b". */
static char *
get_stack (const FlameTree *tree, const FlameNode *node)
{
  GString *stack = g_string_new (NULL);

  for (; node != tree->nodes; node = &tree->nodes[node->parent])
    {
      g_string_prepend (stack, stack->len > 0 ? "/" : "");
      g_string_prepend (stack, tree->profile->labels[node->label].name);
    }
  return g_string_free (stack, FALSE);
}

/* Each node as "stack calls total self", in milliseconds. */
static void
assert_tree (const FlameTree *tree, const char *expected)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (const FlameNode *node = tree->nodes + 1; node < tree->nodes + tree->n_nodes; node++)
    {
      g_autofree char *stack = get_stack (tree, node);

      g_string_append_printf (text, "%s%s %d %g %g", text->len > 0 ? ", " : "", stack,
                              (int) node->n_calls, node->total_ns / 1e6, node->self_ns / 1e6);
    }
  g_assert_cmpstr (text->str, ==, expected);
}

static void
assert_sound (const FlameTree *tree)
{
  gint64 self_ns = 0;
  guint next_child = 1;

  for (guint i = 0; i < tree->n_nodes; i++)
    {
      const FlameNode *node = &tree->nodes[i];
      gint64 children_ns = 0;

      g_assert_cmpuint (node->first_child, ==, next_child);
      for (guint j = 0; j < node->n_children; j++)
        {
          const FlameNode *child = &tree->nodes[next_child++];

          g_assert_cmpuint (child->parent, ==, i);
          g_assert_cmpuint (child->depth, ==, node->depth + 1);
          g_assert_cmpint (child->offset_ns, ==, node->offset_ns + children_ns);
          g_assert_true (j == 0 || child->total_ns <= child[-1].total_ns);
          children_ns += child->total_ns;
        }

      g_assert_cmpint (node->self_ns, >=, 0);
      g_assert_cmpint (node->self_ns + children_ns, ==, node->total_ns);
      self_ns += node->self_ns;
    }

  g_assert_cmpuint (next_child, ==, tree->n_nodes);
  g_assert_cmpuint (tree->max_depth, ==, tree->nodes[tree->n_nodes - 1].depth);
  g_assert_cmpint (self_ns, ==, tree->nodes[0].total_ns);
}

static void
test_short_calls_are_merged_under_their_name (void)
{
  g_autoptr (FlameProfile) profile =
      flame_test_profile_new ("a 0 10 { tiny 1 1.5 tiny 2 2.5 b 4 7 } c 20 50 a 60 62", MS);
  g_autoptr (FlameTree) tree = flame_tree_new (profile, NULL);

  assert_tree (tree, "c 1 30 30, a 2 12 8, a/b 1 3 3, a/tiny 2 1 1");
  g_assert_false (tree->timeline_only);
}

static void
test_a_range_clips_scopes_and_admits_what_it_lacks (void)
{
  const char *scopes = "before 0 5 a 5 15 { tiny 6 6.5 b 8 14 } after 15 20";
  g_autoptr (FlameProfile) lossy = flame_test_profile_new (scopes, MS);
  g_autoptr (FlameProfile) whole = flame_test_profile_new (scopes, 0);
  g_autoptr (FlameTree) of_lossy = flame_tree_new (lossy, &(FlameRange){ 5 * MS, 10 * MS });
  g_autoptr (FlameTree) of_whole = flame_tree_new (whole, &(FlameRange){ 5 * MS, 15 * MS });

  assert_tree (of_lossy, "a 1 5 3, a/b 1 2 2");
  g_assert_true (of_lossy->timeline_only);
  assert_tree (of_whole, "a 1 10 3.5, a/b 1 6 6, a/tiny 1 0.5 0.5");
  g_assert_false (of_whole->timeline_only);
}

static void
test_one_name_at_two_places_is_one_node (void)
{
  g_autoptr (FlameBuilder) builder = flame_builder_new ();
  FlameThreadBuilder *thread = flame_builder_add_thread (builder, 1, 1);
  g_autoptr (FlameProfile) profile = NULL;
  g_autoptr (FlameTree) tree = NULL;
  guint32 located;

  flame_test_add_scopes (builder, thread, "a 0 2");
  flame_thread_builder_add_path (thread, 0, flame_builder_add_label (builder, "idle", NULL, 0, 0));
  located = flame_builder_add_label (builder, "a", "a.c", 3, 0);
  flame_thread_builder_add_call (
      thread,
      &(FlameEvent){ 5 * MS, 8 * MS, .id = flame_thread_builder_add_path (thread, 0, located) });
  profile = flame_builder_build (builder);
  tree = flame_tree_new (profile, NULL);

  assert_tree (tree, "a 2 5 5");
  g_assert_cmpuint (tree->nodes[1].label, ==, located);
}

static void
test_inverting_lists_callers_by_self_time (void)
{
  g_autoptr (FlameProfile) profile =
      flame_test_profile_new ("a 0 10 { c 1 8 } b 10 16 { c 11 15 } c 20 22", 0);
  g_autoptr (FlameTree) tree = flame_tree_new (profile, NULL);
  g_autoptr (FlameTree) inverted = flame_tree_invert (tree);

  assert_tree (inverted, "c 3 13 2, a 1 3 3, b 1 2 2, c/a 1 7 7, c/b 1 4 4");
  g_assert_false (inverted->truncated);
}

static void
test_inverting_a_deep_chain_cuts_callers_but_no_time (void)
{
  g_autoptr (FlameProfile) profile = flame_test_profile_new_large (FLAME_TEST_SHAPE_DEEP, 20000);
  g_autoptr (FlameTree) tree = flame_tree_new (profile, NULL);
  g_autoptr (FlameTree) inverted = flame_tree_invert (tree);

  g_assert_cmpuint (tree->max_depth, ==, 20000);
  g_assert_true (inverted->truncated);
  g_assert_cmpuint (inverted->max_depth, >, 10);
  g_assert_cmpint (inverted->nodes[0].total_ns, ==, tree->nodes[0].total_ns);
  assert_sound (tree);
  assert_sound (inverted);
}

static gint64
sum_outermost (FlameProfile *profile, FlameRange range)
{
  gint64 sum_ns = 0;

  for (guint i = 0; i < profile->n_threads; i++)
    for (gsize j = 0; profile->threads[i]->n_rows > 0; j++)
      {
        const FlameEvent *scope = flame_series_get (profile->threads[i]->rows[0], j);

        if (scope == NULL)
          break;
        sum_ns += CLAMP (scope->end_ns, range.start_ns, range.end_ns) -
                  CLAMP (scope->start_ns, range.start_ns, range.end_ns);
      }
  return sum_ns;
}

static void
test_self_times_add_up_to_the_total (void)
{
  for (guint32 seed = 0; seed < N_SEEDS; seed++)
    {
      g_autoptr (FlameProfile) profile = flame_test_profile_new_random (seed);
      FlameRange range = { profile->info.duration_ns / (2 + seed % 7),
                           profile->info.duration_ns / 2 };
      g_autoptr (FlameTree) tree = flame_tree_new (profile, NULL);
      g_autoptr (FlameTree) ranged = flame_tree_new (profile, &range);
      g_autoptr (FlameTree) inverted = flame_tree_invert (tree);

      assert_sound (tree);
      assert_sound (ranged);
      assert_sound (inverted);
      g_assert_cmpint (inverted->nodes[0].total_ns, ==, tree->nodes[0].total_ns);
      g_assert_cmpint (ranged->nodes[0].total_ns, ==, sum_outermost (profile, range));
    }
}

static void
test_absurd_tallies_saturate (void)
{
  const FlameTally huge = {
    G_MAXINT64, G_MAXINT64, G_MAXINT64, G_MAXINT64, G_MAXINT64, G_MAXINT64
  };
  g_autoptr (FlameBuilder) builder = flame_builder_new ();
  g_autoptr (FlameProfile) profile = NULL;
  g_autoptr (FlameTable) table = NULL;
  g_autoptr (FlameTree) inverted = NULL;

  for (int tid = 1; tid <= 2; tid++)
    {
      FlameThreadBuilder *thread = flame_builder_add_thread (builder, 1, tid);

      flame_test_add_scopes (builder, thread, "a 0 9 { b 1 2 a 3 4 } b 10 11");
      for (guint32 path = tid; path <= 4; path++)
        flame_thread_builder_set_tally (thread, path, &huge);
    }
  profile = flame_builder_build (builder);
  table = flame_table_new (profile, NULL);
  inverted = flame_tree_invert (table->tree);

  g_assert_cmpint (inverted->nodes[0].total_ns, ==, G_MAXINT64);
  g_assert_cmpint (flame_table_find (table, "a")->total_ns, ==, G_MAXINT64);
  g_assert_cmpint (flame_table_find (table, "b")->n_calls, ==, G_MAXINT64);
}

static void
test_nodes_find_their_twins_in_a_baseline (void)
{
  g_autoptr (FlameProfile) before = flame_test_profile_new ("x 0 3 { b 1 2 } a 5 9 { b 6 8 }", 0);
  g_autoptr (FlameProfile) after =
      flame_test_profile_new ("a 0 9 { b 0 5 } n 10 12 { b 10 11 }", 0);
  g_autoptr (FlameTree) baseline = flame_tree_new (before, NULL);
  g_autoptr (FlameTree) tree = flame_tree_new (after, NULL);
  g_autofree gint64 *totals_ns = flame_diff_trees (baseline, tree);
  const gint64 expected_ns[] = { 7 * MS, 4 * MS, 0, 2 * MS, 0 };

  assert_tree (tree, "a 1 9 4, n 1 2 1, a/b 1 5 5, n/b 1 1 1");
  g_assert_cmpmem (totals_ns, tree->n_nodes * sizeof (gint64), expected_ns, sizeof expected_ns);
  g_assert_cmpfloat (flame_change_get_strength (4, 8), ==, 0.5);
  g_assert_cmpfloat (flame_change_get_strength (4, 0), ==, -1);
  g_assert_cmpfloat (flame_change_get_strength (0, 0), ==, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/tree/short-calls-are-merged-under-their-name",
                   test_short_calls_are_merged_under_their_name);
  g_test_add_func ("/tree/a-range-clips-scopes-and-admits-what-it-lacks",
                   test_a_range_clips_scopes_and_admits_what_it_lacks);
  g_test_add_func ("/tree/one-name-at-two-places-is-one-node",
                   test_one_name_at_two_places_is_one_node);
  g_test_add_func ("/tree/inverting-lists-callers-by-self-time",
                   test_inverting_lists_callers_by_self_time);
  g_test_add_func ("/tree/inverting-a-deep-chain-cuts-callers-but-no-time",
                   test_inverting_a_deep_chain_cuts_callers_but_no_time);
  g_test_add_func ("/tree/self-times-add-up-to-the-total", test_self_times_add_up_to_the_total);
  g_test_add_func ("/tree/absurd-tallies-saturate", test_absurd_tallies_saturate);
  g_test_add_func ("/tree/nodes-find-their-twins-in-a-baseline",
                   test_nodes_find_their_twins_in_a_baseline);
  return g_test_run ();
}
