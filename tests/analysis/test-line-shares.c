/* Each line's share of the samples of a function or a scope. */

#include "libflame/analysis/flame-line-shares.h"
#include "libflame/base/flame-units.h"
#include "libflame/model/flame-builder.h"

#define MS FLAME_NS_PER_MS

enum
{
  MAIN = 1,
  WALK,
  HELP,
  OTHER_WALK,
  SCOPE,
};

typedef struct
{
  guint32 function;
  guint32 line;
} Place;

static FlameProfile *
make_profile (void)
{
  static const struct
  {
    gint64 weight_ms;
    gboolean is_in_scope;
    Place stack[4];
  } samples[] = {
    { 10, FALSE, { { MAIN, 3 }, { WALK, 11 } } },
    { 20, TRUE, { { MAIN, 3 }, { WALK, 14 }, { HELP, 31 } } },
    { 30, TRUE, { { MAIN, 3 }, { WALK, 15 }, { WALK, 14 } } },
    { 5, TRUE, { { MAIN, 3 }, { WALK, 0 } } },
    { 2, TRUE, { { MAIN, 3 } } },
    { 7, FALSE, { { MAIN, 4 }, { OTHER_WALK, 11 } } },
  };
  g_autoptr (FlameBuilder) builder = flame_builder_new ();
  FlameThreadBuilder *thread;
  guint32 modules[] = { flame_builder_add_module (builder, "/app", ""),
                        flame_builder_add_module (builder, "/plug-in.so", "") };
  guint32 path;

  flame_builder_add_label (builder, "main", "/src/app/walk.c", 1, 0);
  flame_builder_add_label (builder, "walk", "/src/app/walk.c", 10, 0);
  flame_builder_add_label (builder, "help", "/src/app/walk.c", 30, 0);
  flame_builder_add_label (builder, "walk", "/src/webapp/walk.c", 10, 0);
  g_assert_cmpuint (flame_builder_add_label (builder, "step", "../app/walk.c", 13, 0), ==, SCOPE);

  thread = flame_builder_add_thread (builder, 1, 1);
  path = flame_thread_builder_add_path (thread, FLAME_ROOT_PATH, SCOPE);
  for (guint i = 0; i < G_N_ELEMENTS (samples); i++)
    {
      FlameSample sample = { i * 100 * MS, samples[i].weight_ms * MS,
                             samples[i].is_in_scope ? path : FLAME_ROOT_PATH, 0,
                             FLAME_SAMPLE_COMPUTING };

      for (const Place *place = samples[i].stack; place->function != 0; place++)
        {
          FlameStackFrame frame = { .module = modules[place->function == OTHER_WALK],
                                    .label = place->function,
                                    .line = place->line };

          sample.stack = flame_builder_add_stack (builder, sample.stack,
                                                  flame_builder_add_frame (builder, &frame));
        }
      flame_thread_builder_add_sample (thread, &sample);
    }
  return flame_builder_build (builder);
}

static void
assert_shares (guint32 label, const FlameRange *ranges, guint n_ranges, const char *expected)
{
  g_autoptr (FlameProfile) profile = make_profile ();
  g_autoptr (GArray) array =
      g_array_append_vals (g_array_new (FALSE, FALSE, sizeof (FlameRange)), ranges, n_ranges);
  g_autoptr (FlameLineShares) shares =
      flame_line_shares_new (profile, &profile->labels[label], array);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint32 line = 1; line < 40; line++)
    if (flame_line_shares_get (shares, line) > 0)
      g_string_append_printf (text, "%u:%d ", line,
                              (int) (flame_line_shares_get (shares, line) / MS));
  g_string_append_printf (text, "none:%d all:%d most:%u", (int) (shares->unplaced_ns / MS),
                          (int) (shares->total_ns / MS), shares->heaviest_line);
  g_assert_cmpstr (text->str, ==, expected);
}

static void
test_a_function_counts_each_sample_once (void)
{
  assert_shares (WALK, NULL, 0, "11:10 14:50 none:5 all:65 most:14");
  assert_shares (OTHER_WALK, NULL, 0, "11:7 none:0 all:7 most:11");
  assert_shares (MAIN, NULL, 0, "3:67 4:7 none:0 all:74 most:3");
}

static void
test_a_scope_has_the_lines_of_its_holder (void)
{
  assert_shares (SCOPE, NULL, 0, "14:50 none:7 all:57 most:14");
}

static void
test_ranges_narrow_it (void)
{
  const FlameRange ranges[] = { { 0, 100 * MS }, { 150 * MS, 250 * MS }, { 900 * MS, 950 * MS } };

  assert_shares (WALK, ranges, 2, "11:10 14:30 none:0 all:40 most:14");
  assert_shares (WALK, ranges + 2, 1, "none:0 all:0 most:0");
}

static void
test_finds_the_module (void)
{
  g_autoptr (FlameProfile) profile = make_profile ();
  const FlameLabel vague = { "step", "walk.c", 13 };

  g_assert_cmpstr (flame_label_find_module (&profile->labels[WALK], profile)->path, ==, "/app");
  g_assert_cmpstr (flame_label_find_module (&profile->labels[SCOPE], profile)->path, ==, "/app");
  g_assert_cmpstr (flame_label_find_module (&profile->labels[OTHER_WALK], profile)->path, ==,
                   "/plug-in.so");
  g_assert_null (flame_label_find_module (&vague, profile));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/line-shares/function", test_a_function_counts_each_sample_once);
  g_test_add_func ("/line-shares/scope", test_a_scope_has_the_lines_of_its_holder);
  g_test_add_func ("/line-shares/ranges", test_ranges_narrow_it);
  g_test_add_func ("/line-shares/module", test_finds_the_module);

  return g_test_run ();
}
