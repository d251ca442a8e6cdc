#include <math.h>

#include "tests/support/flame-test-profile.h"

static void
assert_series_holds (const FlameSeries *series, gint64 first, gint64 end)
{
  g_assert_cmpint (flame_series_get_length (series), ==, end - first);
  g_assert_null (flame_series_get (series, end - first));
  g_assert_cmpint (flame_series_find (series, G_MAXINT64), ==, end - first);

  for (gint64 i = first; i < end; i++)
    {
      g_assert_cmpint (flame_series_get (series, i - first)->start_ns, ==, 10 * i);
      g_assert_cmpint (flame_series_find (series, 10 * i + 4), ==, i - first);
      g_assert_cmpint (flame_series_find (series, 10 * i + 5), ==, i - first + 1);
    }
}

static void
test_a_copy_of_a_series_never_changes (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_autoptr (FlameSeries) series = flame_series_new ();
  gint64 first = 0;
  gint64 end = 0;

  for (int round = 0; round < 200; round++)
    {
      g_autoptr (FlameSeries) copy = flame_series_copy (series);
      gint64 copy_first = first;
      gint64 copy_end = end;
      gint64 n_removed =
          round % 7 == 0 ? end - first : g_rand_int_range (rand, 0, (end - first) / 3 + 1);

      flame_series_remove_first (series, n_removed);
      first += n_removed;
      for (int i = g_rand_int_range (rand, 0, 100); i > 0; i--, end++)
        flame_series_append (series, &(FlameEvent){ .start_ns = 10 * end, .end_ns = 10 * end + 5 });
      assert_series_holds (copy, copy_first, copy_end);

      flame_series_append (copy, &(FlameEvent){ .start_ns = G_MAXINT32, .end_ns = G_MAXINT32 });
      assert_series_holds (series, first, end);
    }
}

static void
test_profiles_share_what_has_not_changed (void)
{
  g_autoptr (FlameBuilder) builder = flame_builder_new ();
  FlameThreadBuilder *quiet = flame_builder_add_thread (builder, 1, 1);
  FlameThreadBuilder *busy = flame_builder_add_thread (builder, 1, 2);
  g_autoptr (FlameProfile) before = NULL;
  g_autoptr (FlameProfile) after = NULL;

  flame_test_add_scopes (builder, quiet, "a 0 1");
  flame_test_add_scopes (builder, busy, "a 0 1");
  before = flame_builder_build (builder);
  flame_test_add_scopes (builder, busy, "a 2 3");
  after = flame_builder_build (builder);
  g_clear_pointer (&builder, flame_builder_free);

  g_assert_true (before->threads[0] == after->threads[0]);
  g_assert_true (before->labels == after->labels);
  g_assert_true (flame_series_get (before->threads[1]->rows[0], 0) ==
                 flame_series_get (after->threads[1]->rows[0], 0));
  g_assert_cmpint (before->threads[1]->paths[1].tally.n_calls, ==, 1);
  g_assert_cmpint (after->threads[1]->paths[1].tally.n_calls, ==, 2);
  g_assert_cmpint (after->info.duration_ns, ==, 3000000);
  g_assert_cmpstr (before->labels[1].name, ==, "a");
}

static void
test_an_unfinished_scope_is_in_one_profile_only (void)
{
  g_autoptr (FlameBuilder) builder = flame_builder_new ();
  FlameThreadBuilder *thread = flame_builder_add_thread (builder, 1, 1);
  FlameEvent open = { .end_ns = 5, .id = flame_thread_builder_add_path (thread, 0, 0) };
  g_autoptr (FlameProfile) before = NULL;
  g_autoptr (FlameProfile) after = NULL;

  flame_thread_builder_add_unfinished_scope (thread, &open);
  flame_thread_builder_add_unfinished_span (thread, &open);
  before = flame_builder_build (builder);
  after = flame_builder_build (builder);

  g_assert_cmpuint (before->threads[0]->n_rows, ==, 1);
  g_assert_cmpuint (before->threads[0]->n_tracks, ==, 1);
  g_assert_cmpuint (after->threads[0]->n_rows, ==, 0);
  g_assert_cmpuint (after->threads[0]->n_tracks, ==, 0);
}

static void
test_unsound_events_are_refused (void)
{
  g_autoptr (FlameBuilder) builder = flame_builder_new ();
  FlameThreadBuilder *thread = flame_builder_add_thread (builder, 1, 1);
  guint32 path = flame_thread_builder_add_path (thread, 0, 0);
  const FlameEvent unsound[] = {
    { .start_ns = 5, .end_ns = 15, .id = path },
    { .start_ns = 30, .end_ns = 20, .id = path },
    { .start_ns = 20, .end_ns = G_MAXINT64, .id = path },
    { .start_ns = 20, .end_ns = 30, .cpu_ns = -1, .id = path },
    { .start_ns = 20, .end_ns = 30, .id = FLAME_ROOT_PATH },
    { .start_ns = 20, .end_ns = 30, .id = path + 1 },
  };

  g_assert_true (
      flame_thread_builder_add_scope (thread, &(FlameEvent){ .end_ns = 10, .id = path }));
  for (guint i = 0; i < G_N_ELEMENTS (unsound); i++)
    {
      g_autoptr (GBytes) bytes = g_bytes_new_static (&unsound[i], sizeof unsound[i]);

      g_assert_false (flame_thread_builder_add_scope (thread, &unsound[i]));
      g_assert_false (flame_thread_builder_add_scopes (thread, bytes));
    }
  g_assert_false (
      flame_thread_builder_add_event (thread, FLAME_TRACK_COUNTER, &(FlameEvent){ .value = NAN }));
  g_assert_cmpuint (flame_thread_builder_count_scopes (thread), ==, 1);
}

static void
test_labels_are_mended_and_grouped_by_name (void)
{
  g_autoptr (FlameBuilder) builder = flame_builder_new ();
  guint32 first = flame_builder_add_label (builder, "a\xff", "a.c", 1, 0);
  guint32 second = flame_builder_add_label (builder, "a\xfe", "b.c", 1, 0);
  g_autoptr (FlameProfile) profile = flame_builder_build (builder);

  g_assert_cmpuint (flame_builder_add_label (builder, "a\xfd", "a.c", 1, 0), ==, first);
  g_assert_cmpuint (second, !=, first);
  g_assert_cmpuint (profile->labels[second].name_id, ==, first);
  g_assert_cmpstr (profile->labels[second].name, ==, "a\uFFFD");
}

static void
assert_in_order (const FlameSeries *series, gint64 duration_ns)
{
  for (gsize i = 1; i < flame_series_get_length (series); i++)
    g_assert_cmpint (flame_series_get (series, i - 1)->end_ns, <=,
                     flame_series_get (series, i)->start_ns);
  g_assert_cmpint (flame_series_get_last (series)->end_ns, <=, duration_ns);
}

static void
test_no_events_overlap_in_a_row_or_track (void)
{
  for (guint32 seed = 0; seed < 100; seed++)
    {
      g_autoptr (FlameProfile) profile = flame_test_profile_new_random (seed);

      for (guint i = 0; i < profile->n_threads; i++)
        {
          const FlameThread *thread = profile->threads[i];

          for (guint row = 0; row < thread->n_rows; row++)
            assert_in_order (thread->rows[row], profile->info.duration_ns);
          for (guint track = 0; track < thread->n_tracks; track++)
            assert_in_order (thread->tracks[track].events, profile->info.duration_ns);
        }
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/model/a-copy-of-a-series-never-changes",
                   test_a_copy_of_a_series_never_changes);
  g_test_add_func ("/model/profiles-share-what-has-not-changed",
                   test_profiles_share_what_has_not_changed);
  g_test_add_func ("/model/an-unfinished-scope-is-in-one-profile-only",
                   test_an_unfinished_scope_is_in_one_profile_only);
  g_test_add_func ("/model/unsound-events-are-refused", test_unsound_events_are_refused);
  g_test_add_func ("/model/labels-are-mended-and-grouped-by-name",
                   test_labels_are_mended_and_grouped_by_name);
  g_test_add_func ("/model/no-events-overlap-in-a-row-or-track",
                   test_no_events_overlap_in_a_row_or_track);
  return g_test_run ();
}
