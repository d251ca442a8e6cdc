#include "libflame/analysis/flame-stall-tree.h"
#include "libflame/base/flame-units.h"
#include "tests/support/flame-test-profile.h"

#define MS FLAME_NS_PER_MS

/* Functions whose names begin with "g_" are a library's. The innermost scope began before "|". */
static void
add_sample (FlameBuilder *builder,
            FlameThreadBuilder *thread,
            FlameStall *stall,
            guint32 path,
            gint64 weight,
            const char *stack)
{
  g_auto (GStrv) names = g_strsplit (stack, " ", -1);
  FlameSample sample = { stall->event.start_ns, weight, path };

  for (guint i = 0; names[i] != NULL; i++)
    {
      guint32 label = flame_builder_add_label (
          builder, names[i], NULL, 0, g_str_has_prefix (names[i], "g_") ? FLAME_LABEL_SYSTEM : 0);

      if (g_str_equal (names[i], "|"))
        sample.outer_stack = sample.stack;
      else
        sample.stack = flame_builder_add_named_stack (builder, sample.stack, label);
    }
  flame_thread_builder_add_sample (thread, &sample);
}

static void
test_samples_share_self_time (void)
{
  g_autoptr (FlameBuilder) builder = flame_builder_new ();
  FlameThreadBuilder *thread = flame_builder_add_thread (builder, 1, 1);
  g_autoptr (FlameStall) stall = flame_stall_new ();
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (FlameProfile) profile = NULL;
  g_autoptr (GArray) culprits = NULL;
  g_autoptr (FlameTree) tree = NULL;
  FlameEvent scopes[] = {
    { .start_ns = 0, .end_ns = 180 * MS, .id = 1 },
    { .start_ns = 100 * MS, .end_ns = 140 * MS, .id = 2 },
  };

  /* The paths are 1, 2 and 3. The stall has no scope of the last, which is too short. */
  flame_test_add_scopes (builder, thread, "outer 0 180 { inner 100 140 short 150 150.5 }");
  stall->event = (FlameEvent){ .start_ns = 100 * MS, .end_ns = 200 * MS };
  g_array_append_vals (stall->scopes, scopes, G_N_ELEMENTS (scopes));
  add_sample (builder, thread, stall, 1, 3 * MS, "load g_read g_wait");
  add_sample (builder, thread, stall, 3, 1 * MS, "hash");
  add_sample (builder, thread, stall, FLAME_ROOT_PATH, 5 * MS, "tidy");
  g_assert_true (flame_thread_builder_add_stall (thread, stall));

  profile = flame_builder_build (builder);
  culprits = flame_stalls_list (profile);
  tree = flame_tree_new_for_stall (profile, &g_array_index (culprits, FlameCulprit, 0));

  for (guint i = 1; i < tree->n_nodes; i++)
    g_string_append_printf (
        text, "%u:%s%s=%d ", tree->nodes[i].depth, tree->profile->labels[tree->nodes[i].label].name,
        tree->nodes[i].name & FLAME_FUNCTION ? "()" : "", (int) (tree->nodes[i].total_ns / MS));
  g_assert_cmpstr (
      text->str, ==,
      "1:outer=80 1:tidy()=20 2:inner=40 2:load()=30 2:short=10 3:g_read()=30 3:hash()=10 ");
  g_assert_cmpint (flame_node_get_self_time (&tree->nodes[1]), ==, 30 * MS);
}

static void
test_has_only_the_frames_inside_a_scope (void)
{
  static const char *const stacks[] = {
    "_start main g_run g_dispatch | g_timeout_dispatch on_click reflow",
    "_start main g_run on_click | reflow",
    "_start main g_run holder | reflow",
    "_start main g_run on_click reflow",
    "_start main g_run g_main_context_dispatch reflow",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (stacks); i++)
    {
      g_autoptr (FlameBuilder) builder = flame_builder_new ();
      FlameThreadBuilder *thread = flame_builder_add_thread (builder, 1, 1);
      g_autoptr (FlameStall) stall = flame_stall_new ();
      g_autoptr (FlameProfile) profile = NULL;
      g_autoptr (GArray) culprits = NULL;
      g_autoptr (FlameTree) tree = NULL;

      flame_test_add_scopes (builder, thread, "on_click 0 100");
      stall->event = (FlameEvent){ .end_ns = 100 * MS };
      g_array_append_val (stall->scopes, ((FlameEvent){ .end_ns = 100 * MS, .id = 1 }));
      add_sample (builder, thread, stall, 1, 100 * MS, stacks[i]);
      g_assert_true (flame_thread_builder_add_stall (thread, stall));

      profile = flame_builder_build (builder);
      culprits = flame_stalls_list (profile);
      tree = flame_tree_new_for_stall (profile, &g_array_index (culprits, FlameCulprit, 0));
      g_assert_cmpuint (tree->n_nodes, ==, 3);
      g_assert_cmpstr (tree->profile->labels[tree->nodes[2].label].name, ==, "reflow");
    }
}

static void
test_has_a_culprit_inside_a_library (void)
{
  g_autoptr (FlameBuilder) builder = flame_builder_new ();
  FlameThreadBuilder *thread = flame_builder_add_thread (builder, 1, 1);
  g_autoptr (FlameStall) stall = flame_stall_new ();
  g_autoptr (FlameProfile) profile = NULL;
  g_autoptr (GArray) culprits = NULL;
  g_autoptr (FlameTree) tree = NULL;

  stall->event = (FlameEvent){ .end_ns = 100 * MS };
  add_sample (builder, thread, stall, FLAME_ROOT_PATH, MS, "g_emit g_draw g_fill");
  g_assert_true (flame_thread_builder_add_stall (thread, stall));

  profile = flame_builder_build (builder);
  culprits = flame_stalls_list (profile);
  tree = flame_tree_new_for_stall (profile, &g_array_index (culprits, FlameCulprit, 0));
  g_assert_cmpstr (tree->profile->labels[tree->nodes[tree->n_nodes - 1].label].name, ==, "g_fill");
}

static void
test_never_exceeds_the_stall (void)
{
  guint n_trees = 0;

  for (guint32 seed = 0; seed < 100; seed++)
    {
      g_autoptr (FlameProfile) profile = flame_test_profile_new_random (seed);
      g_autoptr (GArray) culprits = flame_stalls_list (profile);

      for (guint i = 0; i < culprits->len; i++)
        {
          const FlameCulprit *culprit = &g_array_index (culprits, FlameCulprit, i);
          g_autoptr (FlameTree) tree = flame_tree_new_for_stall (profile, culprit);

          g_assert_cmpint (tree->nodes[0].total_ns, <=,
                           flame_event_get_duration (&culprit->stall->event));
          n_trees += tree->n_nodes > 1;
        }
    }

  g_assert_cmpuint (n_trees, >, 20);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/stall-tree/samples-share-self-time", test_samples_share_self_time);
  g_test_add_func ("/stall-tree/has-a-culprit-inside-a-library",
                   test_has_a_culprit_inside_a_library);
  g_test_add_func ("/stall-tree/has-only-the-frames-inside-a-scope",
                   test_has_only_the_frames_inside_a_scope);
  g_test_add_func ("/stall-tree/never-exceeds-the-stall", test_never_exceeds_the_stall);

  return g_test_run ();
}
