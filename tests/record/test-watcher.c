/* The watcher on the scripted clock. It has no thread there: the loop's thread has another take one
 * step of it, and sleeps meanwhile. */

#include "libflame/record/loop/flame-watcher.h"
#include "tests/record/scripted.h"

#define MS FLAME_NS_PER_MS

static gpointer
take_step (gpointer pause_ns)
{
  g_usleep (20000); /* until the loop's thread is asleep in its join */
  *(gint64 *) pause_ns = flame_watcher_step ();
  return NULL;
}

static gint64
step (void)
{
  gint64 pause_ns;

  g_thread_join (g_thread_new ("watcher", take_step, &pause_ns));
  return pause_ns;
}

static void
dispatch (GSourceOnceFunc func)
{
  g_idle_add_once (func, NULL);
  g_main_context_iteration (NULL, FALSE);
  g_main_context_iteration (NULL, FALSE);
  step ();
}

/* "name:milliseconds", for each path that has samples. */
static char *
describe_samples (FlameProfile *profile)
{
  const FlameThread *thread = profile->threads[0];
  GString *text = g_string_new (NULL);

  for (guint path = 0; path < thread->n_paths; path++)
    {
      gint64 weight_ns = 0;

      for (guint i = 0; i < thread->n_samples; i++)
        if (thread->samples[i].path == path)
          weight_ns += thread->samples[i].weight_ns;
      if (weight_ns > 0)
        g_string_append_printf (text, "%s:%d ",
                                flame_profile_get_path_label (profile, thread, path)->name,
                                (int) ((weight_ns + MS / 2) / MS));
    }

  return g_strchomp (g_string_free (text, FALSE));
}

#define assert_samples(expected) assert_described (describe_samples (collected), expected)

static void
be_briefly_busy (gpointer data)
{
  FLAME_SCOPE ("brief");

  pass_ms (10);
  g_assert_cmpint (step (), ==, 15 * MS);
  pass_ms (14);
  g_assert_cmpint (step (), ==, 1 * MS);
}

static void
test_it_waits_for_half_the_threshold (void)
{
  dispatch (be_briefly_busy);
  assert_samples ("");
}

static gpointer
watch_long_wait (gpointer data)
{
  g_usleep (20000);
  g_assert_cmpint (flame_watcher_step (), ==, 5 * MS);
  pass_ms (400);
  g_assert_cmpint (flame_watcher_step (), ==, 10 * MS);
  pass_ms (9600);
  g_assert_cmpint (flame_watcher_step (), ==, 100 * MS);
  return NULL;
}

static void
stall_in_two_scopes (gpointer data)
{
  {
    FLAME_SCOPE ("first");

    pass_ms (25);
    g_assert_cmpint (step (), ==, 5 * MS);
    pass_ms (5);
    step ();
  }
  {
    FLAME_SCOPE ("second");

    pass_ms (370);
    g_thread_join (g_thread_new ("watcher", watch_long_wait, NULL));
  }
}

static void
test_a_sample_weighs_the_time_since_the_last (void)
{
  dispatch (stall_in_two_scopes);
  assert_samples ("first:30 second:10370");
}

static void
fall_short_of_a_stall (gpointer data)
{
  FLAME_SCOPE ("short");

  pass_ms (30);
  step ();
}

static void
hang_unsampled (gpointer data)
{
  FLAME_SCOPE ("hang");
  g_autoptr (FlameProfile) profile = NULL;

  pass_ms (100);
  profile = flame_collect ();
  g_assert_cmpuint (profile->threads[0]->n_stalls, ==, 1);
  g_assert_cmpuint (profile->threads[0]->stalls[0]->scopes->len, ==, 1);
  g_assert_cmpint (profile->threads[0]->info.stalled_ns, ==, 100 * MS);
}

static void
test_a_hang_needs_no_sample (void)
{
  dispatch (hang_unsampled);
}

static void
hang (gpointer data)
{
  FLAME_SCOPE ("hang");
  g_autoptr (FlameProfile) profile = NULL;

  pass_ms (60);
  step ();
  pass_ms (40);

  profile = flame_collect ();
  g_assert_cmpuint (profile->threads[0]->n_stalls, ==, 1);
  g_assert_cmpint (profile->threads[0]->stalls[0]->event.end_ns, ==, 100 * MS);
  g_assert_true (profile->threads[0]->stalls[0]->event.flags & FLAME_EVENT_OPEN);
}

static void
test_a_hang_is_stored_while_it_lasts (void)
{
  dispatch (hang);
  assert_samples ("hang:60");
}

static void
test_it_sleeps_while_nothing_is_recorded (void)
{
  dispatch (fall_short_of_a_stall);
  scripted_stop ();
  g_assert_cmpint (step (), ==, -1);
}

int
main (int argc, char **argv)
{
  scripted_init (&argc, &argv, (FlameSettings) FLAME_SETTINGS_DEFAULT);

  scripted_add_test ("/watcher/it-waits-for-half-the-threshold",
                     test_it_waits_for_half_the_threshold);
  scripted_add_test ("/watcher/a-sample-weighs-the-time-since-the-last",
                     test_a_sample_weighs_the_time_since_the_last);
  scripted_add_test ("/watcher/a-hang-needs-no-sample", test_a_hang_needs_no_sample);
  scripted_add_test ("/watcher/a-hang-is-stored-while-it-lasts",
                     test_a_hang_is_stored_while_it_lasts);
  scripted_add_test ("/watcher/it-sleeps-while-nothing-is-recorded",
                     test_it_sleeps_while_nothing_is_recorded);

  return g_test_run ();
}
