/* The smallest buffer, filled in every way. The order matters: names and paths are never freed. */

#include "libflame/analysis/flame-notes.h"
#include "tests/record/scripted.h"

static gsize
count_scopes (const FlameThread *thread)
{
  gsize n_scopes = 0;

  for (guint row = 0; row < thread->n_rows; row++)
    n_scopes += flame_series_get_length (thread->rows[row]);
  return n_scopes;
}

static void
stall (gpointer ms)
{
  work ("stall", GPOINTER_TO_INT (ms));
}

static void
fill_ring (int n_outer_scopes, int n_between_collections)
{
  for (int i = 1; i <= n_outer_scopes; i++)
    {
      FLAME_SCOPE ("outer");

      for (int j = 0; j < 9; j++)
        work ("inner", 2);
      if (i % n_between_collections == 0)
        g_object_unref (flame_collect ());
    }
}

static void
test_a_full_ring_drops_the_oldest_and_keeps_the_counts (void)
{
  static const int collect_every[] = { 7, 3000, G_MAXINT };

  for (guint i = 0; i < G_N_ELEMENTS (collect_every); i++)
    {
      g_autoptr (FlameProfile) profile = NULL;
      const FlameThread *thread;

      scripted_restart ();
      fill_ring (10000, collect_every[i]);
      profile = flame_collect ();
      thread = profile->threads[0];

      g_assert_cmpint (sum_tallies (profile, "inner").n_calls, ==, 90000);
      g_assert_cmpint (sum_tallies (profile, "inner").total_ns, ==, 180000000000);
      g_assert_cmpuint (count_scopes (thread), >, FLAME_MIN_BUFFER_SIZE / 32);
      g_assert_cmpuint (count_scopes (thread), <, FLAME_MIN_BUFFER_SIZE / 16);
      g_assert_cmpint (thread->info.n_dropped + count_scopes (thread), ==, 100000);
      g_assert_cmpint (flame_series_get (thread->rows[1], 0)->start_ns, ==,
                       thread->info.dropped_until_ns);
      g_assert_cmpint ((gint64) flame_series_get_length (thread->rows[1]) * 2000000, ==,
                       180000000000 - thread->info.dropped_until_ns);
      assert_scopes_have_parents (profile);
    }
}

static void
test_dropped_marks_are_reported (void)
{
  g_autoptr (FlameProfile) profile = NULL;
  g_auto (GStrv) notes = NULL;

  for (int i = 0; i < 20000; i++)
    {
      pass_ms (1);
      flame_mark ("mark");
    }

  profile = flame_collect ();
  notes = flame_profile_get_notes (profile);
  g_assert_cmpuint (g_strv_length (notes), ==, 1);
  g_assert_true (g_str_has_prefix (notes[0], "The buffer was full: the first "));
}

static void
test_the_worst_stalls_outlive_the_timeline (void)
{
  g_autoptr (FlameProfile) profile = NULL;
  const FlameThread *thread;
  const FlameStall *worst;

  for (int i = 0; i < 50; i++)
    {
      g_idle_add_once (stall, GINT_TO_POINTER (i == 1 ? 900 : 60 + i));
      g_main_context_iteration (NULL, FALSE);
      g_object_unref (flame_collect ());
    }
  fill_ring (3000, G_MAXINT);

  profile = flame_collect ();
  thread = profile->threads[0];
  worst = thread->stalls[0];
  g_assert_cmpint (thread->info.n_stalls, ==, 50);
  g_assert_cmpuint (thread->n_stalls, ==, 4);
  g_assert_cmpint (flame_event_get_duration (&worst->event), ==, 900000000);
  g_assert_cmpint (worst->event.end_ns, <, thread->info.dropped_until_ns);
  g_assert_cmpstr (flame_profile_get_path_label (profile, thread,
                                                 g_array_index (worst->scopes, FlameEvent, 0).id)
                       ->name,
                   ==, "stall");
}

static gpointer
do_job (gpointer data)
{
  work ("job", 2);
  return NULL;
}

static void
test_10000_threads_take_turns (void)
{
  g_autoptr (FlameProfile) profile = NULL;
  gint64 n_threads = 0;

  for (int i = 0; i < 10000; i++)
    {
      g_autofree char *name = g_strdup_printf ("job-%d", i % 5000 < 100 ? i : 0);

      g_thread_join (g_thread_new (name, do_job, NULL));
    }

  profile = flame_collect ();
  for (guint i = 0; i < profile->n_threads; i++)
    n_threads += profile->threads[i]->info.is_main ? 0 : profile->threads[i]->info.n_threads;
  g_assert_cmpint (n_threads, ==, 10000);
  g_assert_cmpuint (profile->n_threads, <=, 16);
  g_assert_cmpint (sum_tallies (profile, "job").n_calls, ==, 10000);
  g_assert_cmpint (sum_tallies (profile, "job").total_ns, ==, 20000000000);
}

static gpointer
do_job_and_wait (gpointer barrier)
{
  work ("crowd", 0);
  pthread_barrier_wait (barrier);
  return NULL;
}

static void
test_calls_of_threads_past_the_cap_are_counted (void)
{
  g_autoptr (FlameProfile) profile = NULL;
  pthread_barrier_t barrier;
  GThread *threads[40];

  pthread_barrier_init (&barrier, NULL, G_N_ELEMENTS (threads));
  for (guint i = 0; i < G_N_ELEMENTS (threads); i++)
    threads[i] = g_thread_new ("crowd", do_job_and_wait, &barrier);
  for (guint i = 0; i < G_N_ELEMENTS (threads); i++)
    g_thread_join (threads[i]);

  profile = flame_collect ();
  g_assert_cmpint (sum_tallies (profile, FLAME_NAME_OTHER).n_calls, >, 0);
  g_assert_cmpint (sum_tallies (profile, NULL).n_calls, ==, G_N_ELEMENTS (threads));
}

static void
test_spans_that_a_clear_has_ended_give_back_their_room (void)
{
  for (int i = 0; i < 1000; i++)
    flame_span_begin ("leaked");
  g_assert_cmpuint (flame_span_begin ("no room"), ==, 0);

  scripted_restart ();
  flame_span_end (flame_span_begin ("fits"));
  assert_tracks (FLAME_TRACK_SPANS, "fits 0-0");
}

static void
test_a_million_names_count_under_other (void)
{
  g_autoptr (FlameProfile) profile = NULL;

  for (int i = 0; i < 1000000; i++)
    {
      char name[32];

      g_snprintf (name, sizeof name, "name %d", i);
      work (name, 0.001);
    }

  {
    FLAME_SCOPE ("in the source");

    pass_ms (2);
  }

  profile = flame_collect ();
  g_assert_cmpint (sum_tallies (profile, "name 0").n_calls, ==, 1);
  g_assert_cmpint (sum_tallies (profile, FLAME_NAME_OTHER).n_calls, >, 999000);
  g_assert_cmpint (sum_tallies (profile, NULL).n_calls, ==, 1000001);
  g_assert_cmpint (sum_tallies (profile, NULL).total_ns, ==, 1002000000);
  assert_timeline ("in the source 1000-1002");
}

static void
walk (int depth)
{
  FLAME_PROFILE_FUNCTION ();

  if (depth > 1)
    walk (depth - 1);
  else
    pass_ms (2);
}

static void
test_recursion_past_the_cap_counts_under_other (void)
{
  g_autoptr (FlameProfile) profile = NULL;

  walk (20000);
  profile = flame_collect ();
  g_assert_cmpint (sum_tallies (profile, NULL).n_calls, ==, 20000);
  g_assert_cmpint (sum_tallies (profile, FLAME_NAME_OTHER).total_ns, ==, 2000000);
  assert_scopes_have_parents (profile);
}

int
main (int argc, char **argv)
{
  FlameSettings settings = FLAME_SETTINGS_DEFAULT;

  settings.buffer_size = FLAME_MIN_BUFFER_SIZE;
  scripted_init (&argc, &argv, settings);
  scripted_add_test ("/limits/a-full-ring-drops-the-oldest-and-keeps-the-counts",
                     test_a_full_ring_drops_the_oldest_and_keeps_the_counts);
  scripted_add_test ("/limits/dropped-marks-are-reported", test_dropped_marks_are_reported);
  scripted_add_test ("/limits/the-worst-stalls-outlive-the-timeline",
                     test_the_worst_stalls_outlive_the_timeline);
  scripted_add_test ("/limits/10000-threads-take-turns", test_10000_threads_take_turns);
  scripted_add_test ("/limits/calls-of-threads-past-the-cap-are-counted",
                     test_calls_of_threads_past_the_cap_are_counted);
  scripted_add_test ("/limits/spans-that-a-clear-has-ended-give-back-their-room",
                     test_spans_that_a_clear_has_ended_give_back_their_room);
  scripted_add_test ("/limits/a-million-names-count-under-other",
                     test_a_million_names_count_under_other);
  scripted_add_test ("/limits/recursion-past-the-cap-counts-under-other",
                     test_recursion_past_the_cap_counts_under_other);
  return g_test_run ();
}
