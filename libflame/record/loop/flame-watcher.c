/* The watcher's thread: when it samples what, and when it sleeps. */

#include "libflame/record/loop/flame-watcher.h"

#include <semaphore.h>
#include <unistd.h>

#include "libflame/base/flame-errno.h"
#include "libflame/base/flame-units.h"
#include "libflame/record/flame-helper.h"
#include "libflame/record/flame-hooks.h"
#include "libflame/record/flame-sandbox.h"
#include "libflame/record/flame-signal-stack.h"
#include "libflame/record/loop/flame-alarm.h"
#include "libflame/record/loop/flame-stall-log.h"
#include "libflame/record/loop/flame-startup.h"
#include "libflame/record/loop/flame-stop-check.h"
#include "libflame/record/stacks/flame-sampler.h"
#include "libflame/record/stacks/flame-thread-files.h"
#include "libflame/record/stacks/flame-waits.h"

/* Without a rate, samples come ten to a stall's threshold. */
#define SAMPLES_PER_THRESHOLD 10

/* With one, a turn takes in at most this many of a thread's, which is half of its buffer. */
#define SAMPLES_PER_TURN 8

/* The longer a wait has lasted, the less often it is looked at. */
#define LOOKS_PER_DOUBLING 40
#define MAX_PAUSE_NS (100 * FLAME_NS_PER_MS)
#define MIN_PAUSE_NS (200 * FLAME_NS_PER_US)

/* For how long the program has to be quiet before the watcher parks. One that has not run its loop
 * yet may have none, so even its start-up is not watched for ever. */
#define QUIET_NS (25 * FLAME_NS_PER_MS)
#define QUIET_STARTUP_NS (2 * FLAME_NS_PER_S)

#define MAX_SETTLE_MS 200

static struct
{
  sem_t wake;
  GPid loop_tid;
  gboolean is_parked;
  guint64 woken_at;
  gboolean expects_thread;
  guint n_asked; /* to settle */
  guint n_settled;

  /* These are the watcher's own. */
  gboolean is_set_up;
  gboolean samples_all;
  guint64 n_iterations;
  guint64 active_at;
  guint64 sampled_since; /* the stretch in which the loop's thread was last sampled */
} watcher;

static FlameStoredLoop *
get_loop (void)
{
  return &flame_runtime.storage->header->loop;
}

/* Since when the loop has not served input, or 0 if it is idle or has returned to its caller. */
static guint64
get_busy_since (void)
{
  guint64 since = FLAME_ACQUIRE (get_loop ()->busy_since);

  return FLAME_LOAD (get_loop ()->left_at) == 0 ? since : 0;
}

static FlameTarget *
get_loop_target (void)
{
  return flame_sampler_follow (FLAME_LOAD (watcher.loop_tid) ?: getpid ());
}

static void
poke (void)
{
  sem_post (&watcher.wake);
}

/* A program that does not go through the preload module leaves its loop without a word. That shows
 * only in its stack, or in the end of its thread. */
static void
note_busy_loop (const FlameTarget *target, guint64 since, guint64 now)
{
  FlameStoredLoop *loop = get_loop ();
  guint64 none = 0;

  if (!target->has_ended && target->seen_outside_loop_at <= MAX (target->seen_in_loop_at, since))
    {
      FLAME_STORE (loop->seen_cpu_ns, target->cpu_ns);
      FLAME_STORE (loop->seen_at, now);
    }
  else if (now - since >= flame_runtime.stall / 2 && since == FLAME_ACQUIRE (loop->busy_since))
    FLAME_SWAP (loop->left_at, none, MAX (target->seen_in_loop_at, since));
}

static gint64
get_waiting_pause (guint64 quiet_since, guint64 now, gint64 shortest_ns)
{
  return MIN (MAX (flame_runtime_to_ns (now - quiet_since) / LOOKS_PER_DOUBLING, shortest_ns),
              MAX_PAUSE_NS);
}

static gint64
sample_stalls (FlameTarget *target, gboolean is_settling)
{
  gint64 period_ns = MAX (flame_runtime.settings.stall_ns / SAMPLES_PER_THRESHOLD, MIN_PAUSE_NS);
  FlameStoredLoop *loop = get_loop ();
  guint64 since = get_busy_since ();
  guint64 now = flame_runtime_now_after (since);
  gboolean has_moved = watcher.n_iterations != FLAME_LOAD (loop->n_iterations);
  gboolean is_long = since != 0 && now - since >= flame_runtime.stall / 2;
  gboolean is_wanted = is_long || (has_moved && FLAME_LOAD (loop->is_spinning));

  watcher.n_iterations = FLAME_LOAD (loop->n_iterations);

  /* The first sample of a stall also stands for its first half. */
  if (is_long && since != watcher.sampled_since && target->period_ns == 0)
    {
      target->cpu_ns = MIN (FLAME_LOAD (loop->busy_cpu_ns),
                            flame_read_system_clock (flame_target_get_clock (target)));
      flame_target_look (target, now);
      target->owed_ns = target->step_ns;
      target->is_catching_up = TRUE;
      watcher.sampled_since = since;
    }
  else if (is_wanted || target->period_ns > 0)
    flame_target_look (target, now);

  if (is_long && !is_settling)
    FLAME_STORE (loop->waited_ns, flame_waits_sample (target, since, now, FALSE));
  flame_target_sample (target, is_wanted ? period_ns : 0);

  if (is_long)
    note_busy_loop (target, since, now);
  if (target->has_ended)
    flame_target_close (target);

  if (is_wanted)
    return get_waiting_pause (target->ran_at, now, period_ns);
  if (since == 0)
    return has_moved ? flame_runtime.settings.stall_ns / 2 : -1;
  return flame_runtime_to_ns (since + flame_runtime.stall / 2 - now);
}

static gint64
sample_all (FlameTarget *target, gint64 rate, gboolean is_settling)
{
  gint64 period_ns = FLAME_NS_PER_S / rate;
  gint64 turn_ns = MIN (SAMPLES_PER_TURN * period_ns, FLAME_LONGEST_TURN_NS);
  gboolean is_starting = flame_startup_is_before_loop ();
  guint64 since = is_starting ? flame_runtime.launched_at : get_busy_since ();
  guint64 now = flame_runtime_now_after (since);
  gboolean expects_thread = g_atomic_int_and ((guint *) &watcher.expects_thread, 0);
  gint64 used_ns = flame_sampler_look_at_all (now, expects_thread || !watcher.samples_all);
  FlameStoredSampling *figures = flame_sample_log_get_figures ();
  gint64 waited_ns;

  /* Each sample that is stored takes its weight off again. */
  FLAME_STORE (figures->rate, rate);
  if (watcher.samples_all || is_starting)
    FLAME_ADD (figures->unsampled_ns, used_ns);
  watcher.samples_all = TRUE;

  waited_ns = flame_waits_sample (target, since != 0 && !is_settling ? since : now, now, TRUE);
  if (!is_settling)
    FLAME_STORE (get_loop ()->waited_ns, waited_ns);
  if (since != 0 && !is_starting)
    note_busy_loop (target, since, now);
  flame_sampler_sample_all (period_ns);

  FLAME_FOR_EACH_TARGET (other)
    watcher.active_at = MAX (watcher.active_at, other->ran_at);

  if ((since == 0 || is_starting) &&
      flame_runtime_to_ns (now - watcher.active_at) > (is_starting ? QUIET_STARTUP_NS : QUIET_NS))
    return -1;
  return get_waiting_pause (watcher.active_at, now, turn_ns);
}

/* Without a sandbox's permission, all that is left is to show that the process is alive. */
static gint64
keep_time (void)
{
  g_atomic_int_or (&flame_runtime.storage->header->sampling.flags, FLAME_SAMPLING_SANDBOXED);
  if (get_busy_since () == 0)
    return -1;

  FLAME_STORE (get_loop ()->waited_ns, G_MAXINT64); /* for all that is known */
  FLAME_STORE (get_loop ()->seen_at, flame_runtime_now ());
  return MAX_PAUSE_NS;
}

static void
set_up (gboolean may_keep_files)
{
  flame_timers_init (poke);
  flame_sampler_init (may_keep_files);
  watcher.is_set_up = TRUE;
}

gint64
flame_watcher_step (void)
{
  gboolean is_recording = flame_state_is_recording (flame_runtime_get_state ());
  gint64 rate = flame_runtime_get_sample_rate ();
  guint n_asked = g_atomic_int_get (&watcher.n_asked);
  gboolean is_settling = n_asked != watcher.n_settled;
  gint64 pause_ns = -1;
  FlameTarget *target;

  if (!watcher.is_set_up)
    set_up (FALSE);

  if (flame_sandbox_has_grown ())
    pause_ns = is_recording ? keep_time () : -1;
  else if (!is_recording)
    {
      FLAME_FOR_EACH_TARGET (each)
        flame_target_look (each, flame_runtime_now ());
      flame_sampler_sample_all (0);
      watcher.samples_all = FALSE;
    }
  else if ((target = get_loop_target ()) != NULL)
    pause_ns =
        rate > 0 ? sample_all (target, rate, is_settling) : sample_stalls (target, is_settling);

  g_atomic_int_set (&watcher.n_settled, n_asked);
  return pause_ns;
}

/* Either this sees that the loop is busy, or the loop sees that it has to wake us. */
static void
park (void)
{
  FLAME_STORE (watcher.woken_at, 0);
  g_atomic_int_set (&watcher.is_parked, TRUE);
  if (watcher.samples_all && !flame_sandbox_has_grown ())
    flame_alarm_set ();

  if (__atomic_load_n (&get_loop ()->busy_since, __ATOMIC_SEQ_CST) == 0 ||
      FLAME_LOAD (get_loop ()->left_at) != 0 ||
      !flame_state_is_recording (flame_runtime_get_state ()))
    TEMP_FAILURE_RETRY (sem_wait (&watcher.wake));
  g_atomic_int_set (&watcher.is_parked, FALSE);
}

static void
sleep_for (gint64 duration_ns)
{
  gint64 end_ns = flame_read_system_clock (CLOCK_MONOTONIC) + duration_ns;

  sem_clockwait (&watcher.wake, CLOCK_MONOTONIC,
                 &(struct timespec){ end_ns / FLAME_NS_PER_S, end_ns % FLAME_NS_PER_S });
}

static gpointer
run (gpointer data)
{
  FlameStopCheck stops = { 0 };

  set_up (flame_helper_isolate ("flame-watcher"));

  while (!flame_helper_should_stop ())
    {
      guint64 began_at = flame_runtime_now ();
      gint64 pause_ns = flame_watcher_step ();
      guint64 due_at;

      if (!flame_sandbox_has_grown ())
        flame_stop_check_run (&stops, get_loop_target (), began_at, began_at, FALSE);

      if (pause_ns >= 0)
        {
          pause_ns = CLAMP (pause_ns, MIN_PAUSE_NS, FLAME_NS_PER_S);
          began_at = flame_runtime_now ();
          due_at = began_at + flame_runtime_to_ticks (pause_ns);
          sleep_for (pause_ns);
        }
      else
        {
          park ();
          began_at = due_at = FLAME_LOAD (watcher.woken_at);
        }

      while (sem_trywait (&watcher.wake) == 0)
        ;

      /* First of all, since any other system call may now be fatal. */
      if (!flame_sandbox_has_grown () &&
          !flame_sandbox_check (flame_thread_files_read_own_status ()))
        flame_stop_check_run (&stops, get_loop_target (), began_at, due_at, TRUE);
    }

  if (!flame_sandbox_has_grown ())
    flame_sampler_close_all ();
  watcher.samples_all = FALSE;
  return NULL;
}

static void
interrupt (gpointer data)
{
  poke ();
}

void
flame_watcher_start (void)
{
  FLAME_KEEP_ERRNO ();

  /* Samples are taken in real time. */
  if (flame_runtime.settings.sampling == FLAME_SAMPLING_OFF ||
      flame_runtime.settings.scripted_clock)
    return;

  if (flame_runtime_get_sample_rate () > 0)
    flame_alarm_start (poke);
  flame_helper_start (FLAME_HELPER_WATCHER, run, interrupt, NULL);

  if (flame_sandbox_has_grown ())
    g_atomic_int_or (&flame_runtime.storage->header->sampling.flags, FLAME_SAMPLING_SANDBOXED);
  poke ();
}

void
flame_watcher_follow (GPid tid)
{
  FLAME_STORE (watcher.loop_tid, tid);
  flame_watcher_start ();
}

void
flame_watcher_wake (guint64 now)
{
  if (G_UNLIKELY (g_atomic_int_get (&watcher.is_parked)) &&
      g_atomic_int_compare_and_exchange (&watcher.is_parked, TRUE, FALSE))
    {
      FLAME_KEEP_ERRNO ();

      FLAME_STORE (watcher.woken_at, now);
      poke ();
    }
}

void
flame_watcher_settle (void)
{
  FLAME_KEEP_ERRNO ();
  guint mine = g_atomic_int_add (&watcher.n_asked, 1) + 1;

  poke ();
  for (int i = 0; i < 10 * MAX_SETTLE_MS && flame_helper_is_running (FLAME_HELPER_WATCHER) &&
                  (int) (g_atomic_int_get (&watcher.n_settled) - mine) < 0;
       i++)
    g_usleep (100);
}

gboolean
flame_hooks_wants_thread_start (void)
{
  return flame_runtime.control != NULL && !flame_sandbox_allows_perf () &&
         flame_runtime.settings.sampling != FLAME_SAMPLING_OFF;
}

void
flame_hooks_notice_thread (gboolean is_this_one)
{
  FLAME_KEEP_ERRNO ();

  if (is_this_one)
    flame_signal_stack_install ();
  if (!flame_helper_is_running (FLAME_HELPER_ALARM) ||
      !flame_state_is_recording (flame_runtime_get_state ()))
    return;

  g_atomic_int_set (&watcher.expects_thread, TRUE);
  poke ();
}

void
flame_watcher_reset (void)
{
  memset (&watcher, 0, sizeof watcher);
  sem_init (&watcher.wake, 0, 0);
  flame_alarm_init ();
  flame_sampler_after_fork ();
  flame_waits_after_fork ();
  flame_stall_log_after_fork ();
}
