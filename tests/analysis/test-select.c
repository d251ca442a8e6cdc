#include "libflame/analysis/flame-notes.h"
#include "libflame/analysis/flame-select.h"
#include "libflame/analysis/flame-table.h"
#include "libflame/analysis/flame-walk.h"
#include "libflame/base/flame-units.h"
#include "libflame/flame-error.h"
#include "tests/support/flame-test-profile.h"

#define MS FLAME_NS_PER_MS
#define N_SEEDS 100

static FlameProfile *
create_family (void)
{
  static const FlameProcess processes[] = {
    { 10, "app", NULL, TRUE },
    { 20, "thumbnailer", "was killed by signal 9" },
    { 30, "" },
  };
  g_autoptr (FlameBuilder) builder = flame_builder_new ();
  FlameThreadBuilder *thread;

  for (gsize i = 0; i < G_N_ELEMENTS (processes); i++)
    {
      flame_builder_set_process (builder, &processes[i]);
      thread = flame_builder_add_thread (builder, processes[i].pid, processes[i].pid);
      flame_thread_builder_get_info (thread)->is_main = TRUE;
      flame_test_add_scopes (builder, thread, "work 0 5");
    }

  thread = flame_builder_add_thread (builder, 10, 11);
  flame_thread_builder_set_name (thread, "pool");
  flame_thread_builder_get_info (thread)->n_dropped = 1204;
  flame_thread_builder_get_info (thread)->dropped_until_ns = 2 * MS;
  flame_test_add_scopes (builder, thread, "(other) 3 5");
  return flame_builder_build (builder);
}

static void
assert_selects (const char *source, const char *thread, const char *expected)
{
  g_autoptr (FlameProfile) family = create_family ();
  g_autoptr (GError) error = NULL;
  g_autoptr (FlameProfile) selected = flame_profile_select (family, source, thread, &error);
  g_autofree char *sources = selected != NULL ? flame_profile_describe_sources (selected) : NULL;
  g_autoptr (GString) text = g_string_new (selected != NULL ? sources : error->message);

  for (guint i = 0; selected != NULL && i < selected->n_threads; i++)
    g_string_append_printf (text, " %d", (int) selected->threads[i]->info.tid);
  g_assert_cmpstr (text->str, ==, expected);
}

static void
test_sources_and_threads_are_chosen_by_name_or_number (void)
{
  assert_selects (NULL, NULL, "main + 2 workers 10 11 20 30");
  assert_selects ("all", "main", "main + 2 workers 10 20 30");
  assert_selects ("main", NULL, "main 10 11");
  assert_selects ("workers", NULL, "2 workers 20 30");
  assert_selects ("20", NULL, "1 worker 20");
  assert_selects (NULL, "pool", "main 11");
  assert_selects ("main", "11", "main 11");
}

static void
test_a_wrong_choice_lists_the_right_ones (void)
{
  assert_selects ("11", NULL,
                  "The profile has no source “11”; it has all, main, workers, 10 (app), "
                  "20 (thumbnailer), 30");
  assert_selects ("main", "20", "The profile has no thread “20”; it has 10 (main), 11 (pool)");
}

static void
test_notes_tell_what_is_missing (void)
{
  g_autoptr (FlameProfile) family = create_family ();
  g_autoptr (FlameProfile) healthy = flame_profile_select (family, "30", NULL, NULL);
  g_auto (GStrv) notes = flame_profile_get_notes (family);
  g_auto (GStrv) none = flame_profile_get_notes (healthy);

  g_assert_cmpuint (g_strv_length (notes), ==, 3);
  g_assert_nonnull (strstr (notes[0], "1,204 events in the first 2 ms were dropped"));
  g_assert_cmpstr (notes[1], ==, "Worker 20 (thumbnailer) was killed by signal 9.");
  g_assert_nonnull (strstr (notes[2], "(other)"));
  g_assert_null (none[0]);
}

/* Every scope is long enough, has a parent, and is counted as kept. */
static void
assert_timeline_is_sound (FlameProfile *profile)
{
  for (guint i = 0; i < profile->n_threads; i++)
    {
      const FlameThread *thread = profile->threads[i];
      g_autoptr (FlameWalk) walk = flame_walk_new (profile, thread);
      gint64 n_kept = 0;
      FlameStep step;

      for (guint path = 1; path < thread->n_paths; path++)
        n_kept += thread->paths[path].tally.n_kept;
      while (flame_walk_next (walk, &step))
        if (step.kind == FLAME_STEP_ENTER)
          {
            g_assert_true (flame_duration_is_kept (step.end_ns - step.start_ns,
                                                   profile->info.min_duration_ns));
            n_kept--;
          }
      g_assert_cmpint (n_kept, ==, 0);
    }
}

static void
test_dropping_short_scopes_keeps_their_tallies (void)
{
  for (guint32 seed = 0; seed < N_SEEDS; seed++)
    {
      g_autoptr (FlameProfile) whole = flame_test_profile_new_random (seed);
      g_autoptr (FlameProfile) thinned = flame_profile_drop_short (whole, 3 * MS);
      g_autoptr (FlameTable) before = flame_table_new (whole, NULL);
      g_autoptr (FlameTable) after = flame_table_new (thinned, NULL);

      g_assert_cmpint (thinned->info.min_duration_ns, ==, 3 * MS);
      g_assert_cmpuint (thinned->threads[0]->n_stalls, ==, whole->threads[0]->n_stalls);
      g_assert_cmpuint (thinned->threads[0]->n_tracks, ==, whole->threads[0]->n_tracks);
      assert_timeline_is_sound (thinned);

      g_assert_cmpuint (after->n_rows, ==, before->n_rows);
      for (guint i = 0; i < before->n_rows; i++)
        {
          g_assert_cmpstr (after->rows[i].label->name, ==, before->rows[i].label->name);
          g_assert_cmpint (after->rows[i].n_calls, ==, before->rows[i].n_calls);
          g_assert_cmpint (after->rows[i].self_ns, ==, before->rows[i].self_ns);
          g_assert_cmpint (after->rows[i].p95.value, ==, MAX (before->rows[i].p95.value, 3 * MS));
        }
    }
}

static void
test_the_cpu_clock_makes_cpu_time_the_total (void)
{
  for (guint32 seed = 0; seed < N_SEEDS; seed++)
    {
      g_autoptr (FlameProfile) wall = flame_test_profile_new_random (seed);
      g_autoptr (GError) error = NULL;
      g_autoptr (FlameProfile) cpu = flame_profile_measure_by (wall, FLAME_MEASURE_CPU, &error);
      g_autoptr (FlameTable) before = flame_table_new (wall, NULL);
      g_autoptr (FlameTable) after = NULL;

      if (!(wall->info.flags & FLAME_PROFILE_CPU_TIME))
        {
          g_assert_error (error, FLAME_ERROR, FLAME_ERROR_UNSUPPORTED);
          continue;
        }

      assert_timeline_is_sound (cpu);
      after = flame_table_new (cpu, NULL);
      for (const FlameRow *row = before->rows; row < before->rows + before->n_rows; row++)
        {
          const FlameRow *twin = flame_table_find (after, row->label->name);

          g_assert_cmpint (twin->total_ns, ==, row->cpu_ns);
          g_assert_cmpint (twin->n_calls, ==, row->n_calls);
          if (twin->slowest != NULL)
            g_assert_cmpint (flame_event_get_duration (twin->slowest), ==, twin->max_ns);
        }
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/select/sources-and-threads-are-chosen-by-name-or-number",
                   test_sources_and_threads_are_chosen_by_name_or_number);
  g_test_add_func ("/select/a-wrong-choice-lists-the-right-ones",
                   test_a_wrong_choice_lists_the_right_ones);
  g_test_add_func ("/select/notes-tell-what-is-missing", test_notes_tell_what_is_missing);
  g_test_add_func ("/select/dropping-short-scopes-keeps-their-tallies",
                   test_dropping_short_scopes_keeps_their_tallies);
  g_test_add_func ("/select/the-cpu-clock-makes-cpu-time-the-total",
                   test_the_cpu_clock_makes_cpu_time_the_total);
  return g_test_run ();
}
