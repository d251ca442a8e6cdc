#include "libflame/analysis/flame-walk.h"
#include "libflame/base/flame-units.h"
#include "tests/support/flame-test-profile.h"

#define N_SEEDS 200

/* As in "a{ 0-2 b{ 2-5 } }", with gaps in milliseconds. */
static char *
describe_walk (FlameProfile *profile)
{
  const FlameThread *thread = profile->threads[0];
  g_autoptr (FlameWalk) walk = flame_walk_new (profile, thread);
  GString *text = g_string_new (NULL);
  FlameStep step;

  while (flame_walk_next (walk, &step))
    if (step.kind == FLAME_STEP_ENTER)
      g_string_append_printf (text, "%s{ ",
                              flame_profile_get_path_label (profile, thread, step.scope->id)->name);
    else if (step.kind == FLAME_STEP_LEAVE)
      g_string_append (text, "} ");
    else
      g_string_append_printf (text, "%g-%g ", step.start_ns / 1e6, step.end_ns / 1e6);
  return g_strchomp (g_string_free (text, FALSE));
}

static void
assert_walk (const char *scopes, gint64 min_duration_ns, const char *expected)
{
  g_autoptr (FlameProfile) profile = flame_test_profile_new (scopes, min_duration_ns);
  g_autofree char *walked = describe_walk (profile);

  g_assert_cmpstr (walked, ==, expected);
}

static void
test_gaps_fill_parents_and_the_root (void)
{
  assert_walk ("", FLAME_NS_PER_MS, "");
  assert_walk ("a 3 9 { b 5 7 } c 12 14", FLAME_NS_PER_MS, "a{ 3-5 b{ 5-7 } 7-9 } 9-12 c{ 12-14 }");
}

static void
test_gaps_count_only_across_a_multiple_of_the_minimum (void)
{
  assert_walk ("a 0.1 5.1 { b 0.9 4.9 }", FLAME_NS_PER_MS, "a{ b{ 0.9-4.9 } 4.9-5.1 }");
  assert_walk ("a 0.1 5.1 { b 0.9 4.9 }", 0, "a{ 0.1-0.9 b{ 0.9-4.9 } 4.9-5.1 }");
  assert_walk ("a 0 5 { b 0 5 }", 0, "a{ b{ 0-5 } }");
}

static void
test_instants_on_a_border_find_their_parents (void)
{
  assert_walk ("a 0 1 { x 1 1 } b 1 2 { y 1 1 }", 0, "a{ 0-1 x{ } } b{ y{ } 1-2 }");
}

static void
test_scopes_without_a_parent_are_skipped (void)
{
  g_autoptr (FlameProfile) profile =
      flame_test_profile_new ("a 10 20 { early 0 5 { deep 1 2 } b 12 14 late 18 25 }", 0);
  const FlameThread *thread = profile->threads[0];
  g_autofree char *walked = describe_walk (profile);

  g_assert_cmpstr (walked, ==, "a{ 10-12 b{ 12-14 } 14-20 }");
  g_assert_null (flame_scope_get_parent (thread, flame_series_get (thread->rows[1], 0)));
  g_assert_null (flame_scope_get_parent (thread, flame_series_get (thread->rows[1], 2)));
}

typedef struct
{
  const FlameEvent *scope;
  const FlameEvent *first_child;
  gint64 covered_ns;
} Open;

static void
check_thread (FlameProfile *profile, const FlameThread *thread)
{
  g_autoptr (FlameWalk) walk = flame_walk_new (profile, thread);
  g_autofree Open *open = g_new0 (Open, thread->n_rows + 1);
  gsize n_unseen = 0;
  gint64 now_ns = 0;
  FlameStep step;

  for (guint row = 0; row < thread->n_rows; row++)
    n_unseen += flame_series_get_length (thread->rows[row]);

  while (flame_walk_next (walk, &step))
    {
      Open *parent = &open[step.row];

      if (parent->scope != NULL)
        g_assert_true (step.start_ns >= parent->scope->start_ns &&
                       step.end_ns <= parent->scope->end_ns);
      g_assert_cmpint (step.kind == FLAME_STEP_LEAVE ? step.end_ns : step.start_ns, >=, now_ns);
      now_ns = step.kind == FLAME_STEP_ENTER ? step.start_ns : step.end_ns;
      parent->covered_ns += step.kind == FLAME_STEP_LEAVE ? 0 : step.end_ns - step.start_ns;

      if (step.kind == FLAME_STEP_GAP)
        g_assert_true (step.scope == parent->scope);
      else if (step.kind == FLAME_STEP_ENTER)
        {
          g_assert_true (flame_scope_get_parent (thread, step.scope) == parent->scope);
          parent->first_child = parent->first_child != NULL ? parent->first_child : step.scope;
          parent[1] = (Open){ step.scope };
          n_unseen--;
        }
      else
        {
          g_assert_true (flame_scope_get_first_child (thread, step.scope) == parent[1].first_child);
          if (profile->info.min_duration_ns == 0)
            g_assert_cmpint (parent[1].covered_ns, ==, flame_event_get_duration (step.scope));
        }
    }
  g_assert_cmpuint (n_unseen, ==, 0);
}

static void
test_children_and_gaps_lie_inside_their_parent (void)
{
  for (guint32 seed = 0; seed < N_SEEDS; seed++)
    {
      g_autoptr (FlameProfile) profile = flame_test_profile_new_random (seed);

      for (guint i = 0; i < profile->n_threads; i++)
        check_thread (profile, profile->threads[i]);
    }
}

static void
test_any_depth_can_be_walked (void)
{
  g_autoptr (FlameProfile) profile = flame_test_profile_new_large (FLAME_TEST_SHAPE_DEEP, 20000);

  check_thread (profile, profile->threads[0]);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/walk/gaps-fill-parents-and-the-root", test_gaps_fill_parents_and_the_root);
  g_test_add_func ("/walk/gaps-count-only-across-a-multiple-of-the-minimum",
                   test_gaps_count_only_across_a_multiple_of_the_minimum);
  g_test_add_func ("/walk/instants-on-a-border-find-their-parents",
                   test_instants_on_a_border_find_their_parents);
  g_test_add_func ("/walk/scopes-without-a-parent-are-skipped",
                   test_scopes_without_a_parent_are_skipped);
  g_test_add_func ("/walk/children-and-gaps-lie-inside-their-parent",
                   test_children_and_gaps_lie_inside_their_parent);
  g_test_add_func ("/walk/any-depth-can-be-walked", test_any_depth_can_be_walked);
  return g_test_run ();
}
