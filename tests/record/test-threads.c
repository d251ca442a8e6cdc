/* Threads that record while others collect, clear, start and stop, on the real clock. */

#include "libflame/flame-lifecycle.h"
#include "libflame/record/flame-runtime.h"
#include "tests/record/scripted.h"

#define N_RECORDERS 3

/* Profiles share chunks by GLib's reference counts, whose ordering ThreadSanitizer cannot see.
 * Only the collecting threads take this, so it hides no race with those that record. */
static pthread_mutex_t references = PTHREAD_MUTEX_INITIALIZER;

static gboolean is_over;
static FlameToken shared_span;

static void
record_some (guint turn)
{
  FLAME_SCOPE ("outer");

  for (guint i = 0; i < 20; i++)
    {
      char name[16];

      g_snprintf (name, sizeof name, "inner %u", (turn + i) % 10);
      {
        FLAME_SCOPE_DYNAMIC (name);
        FLAME_SCOPE ("leaf");
      }
    }

  flame_counter_set ("turn", turn);
  flame_span_end (__atomic_exchange_n (&shared_span, flame_span_begin ("span"), __ATOMIC_ACQ_REL));
}

static gpointer
record_briefly (gpointer n_turns)
{
  for (guint i = 0; i < GPOINTER_TO_UINT (n_turns); i++)
    record_some (i);
  return NULL;
}

static gpointer
record_until_over (gpointer data)
{
  while (!g_atomic_int_get (&is_over))
    {
      record_briefly (GUINT_TO_POINTER (20));
      g_thread_join (g_thread_new ("brief", record_briefly, GUINT_TO_POINTER (5)));
    }
  return NULL;
}

static void
assert_undamaged (FlameProfile *profile)
{
  for (guint i = 0; i < profile->n_processes; i++)
    g_assert_cmpint (profile->processes[i].problem, ==, FLAME_PROBLEM_NONE);
}

static gpointer
collect_until_over (gpointer keeps_state)
{
  while (!g_atomic_int_get (&is_over))
    {
      FlameProfile *profile;

      pthread_mutex_lock (&references);
      profile = flame_collect ();
      pthread_mutex_unlock (&references);

      assert_undamaged (profile);
      if (keeps_state != NULL)
        assert_scopes_have_parents (profile);

      pthread_mutex_lock (&references);
      g_object_unref (profile);
      pthread_mutex_unlock (&references);
    }
  return NULL;
}

static void
restart (void)
{
  g_atomic_int_set (&is_over, FALSE);
  flame_request_clear ();
  flame_request_start ();
  flame_apply_requests ();
}

static void
test_counts_are_exact_while_another_thread_collects (void)
{
  g_autoptr (FlameProfile) profile = NULL;
  GThread *recorders[N_RECORDERS];
  GThread *collector;

  restart ();
  collector = g_thread_new ("collector", collect_until_over, GINT_TO_POINTER (TRUE));
  for (guint i = 0; i < N_RECORDERS; i++)
    recorders[i] = g_thread_new ("recorder", record_briefly, GUINT_TO_POINTER (5000));
  for (guint i = 0; i < N_RECORDERS; i++)
    g_thread_join (recorders[i]);
  g_atomic_int_set (&is_over, TRUE);
  g_thread_join (collector);

  profile = flame_collect ();
  g_assert_cmpint (sum_tallies (profile, "leaf").n_calls, ==, N_RECORDERS * 5000 * 20);
  g_assert_cmpint (sum_tallies (profile, "outer").total_ns, >,
                   sum_tallies (profile, "leaf").total_ns);
}

static void
be_busy (gpointer data)
{
  gint64 end_us = g_get_monotonic_time () + 3000;

  while (g_get_monotonic_time () < end_us)
    record_some (0);
}

static void
test_requests_race_with_recording_and_collecting (void)
{
  static void (*const requests[]) (void) = { flame_request_start, flame_request_start,
                                             flame_request_stop, flame_request_clear };
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_autoptr (FlameProfile) profile = NULL;
  GThread *threads[N_RECORDERS + 2];

  restart ();
  for (guint i = 0; i < G_N_ELEMENTS (threads); i++)
    threads[i] =
        g_thread_new ("thread", i < N_RECORDERS ? record_until_over : collect_until_over, NULL);

  for (int i = 0; i < 300; i++)
    {
      requests[g_rand_int_range (rand, 0, G_N_ELEMENTS (requests))]();
      g_idle_add_once (be_busy, NULL);
      g_main_context_iteration (NULL, FALSE);
    }

  g_atomic_int_set (&is_over, TRUE);
  for (guint i = 0; i < G_N_ELEMENTS (threads); i++)
    g_thread_join (threads[i]);

  restart ();
  record_some (0);
  profile = flame_collect ();
  g_assert_cmpint (sum_tallies (profile, NULL).n_calls, ==, 41);
}

static void
test_the_clock_takes_out_a_suspend (void)
{
  static const gint64 jumps_s[] = { 3600, -100 };
  FlameClock clock;

  flame_clock_init (&clock, FALSE);
  for (guint i = 0; i < G_N_ELEMENTS (jumps_s); i++)
    {
      gint64 start_ns = flame_read_system_clock (CLOCK_MONOTONIC);
      guint64 start = flame_clock_read (&clock);
      gint64 measured_ns;

      clock.offset += (gint64) ((double) jumps_s[i] * 1e9 / clock.ns_per_tick);
      g_usleep (2000);
      flame_clock_check (&clock);
      measured_ns = flame_clock_to_ns (&clock, (gint64) (flame_clock_read (&clock) - start));

      g_assert_cmpint (measured_ns, >, 1900000);
      g_assert_cmpint (measured_ns, <,
                       flame_read_system_clock (CLOCK_MONOTONIC) - start_ns + 1000000);
    }
}

static void
test_a_suspend_between_scopes_spoils_none_that_follow (void)
{
  static const double jumps_s[] = { 3600, -1 };
  FlameClock *clock = &flame_runtime.control->clock;

  for (guint i = 0; i < G_N_ELEMENTS (jumps_s); i++)
    {
      g_autoptr (FlameProfile) profile = NULL;

      restart ();
      record_some (0);
      FLAME_FETCH_ADD (clock->offset, (gint64) (jumps_s[i] * 1e9 / clock->ns_per_tick));
      record_some (0);
      flame_clock_check (clock);
      record_some (0);

      profile = flame_collect ();
      assert_undamaged (profile);
      g_assert_cmpint (sum_tallies (profile, "outer").total_ns, <=, profile->info.duration_ns);
      g_assert_cmpint (profile->info.duration_ns, <, 3000 * G_GINT64_CONSTANT (1000000000));
      g_assert_cmpuint (flame_series_get_length (profile->threads[0]->rows[0]), ==, 3);
    }
}

int
main (int argc, char **argv)
{
  FlameSettings settings = { .buffer_size = 1 << 20,
                             .stall_ns = 2000000,
                             .sampling = 1000,
                             .is_sampling_set = TRUE,
                             .automatic_scopes = TRUE };

  g_test_init (&argc, &argv, NULL);
  flame_lifecycle_start (&settings);
  g_test_add_func ("/threads/counts-are-exact-while-another-thread-collects",
                   test_counts_are_exact_while_another_thread_collects);
  g_test_add_func ("/threads/requests-race-with-recording-and-collecting",
                   test_requests_race_with_recording_and_collecting);
  g_test_add_func ("/threads/the-clock-takes-out-a-suspend", test_the_clock_takes_out_a_suspend);
  g_test_add_func ("/threads/a-suspend-between-scopes-spoils-none-that-follow",
                   test_a_suspend_between_scopes_spoils_none_that_follow);
  return g_test_run ();
}
