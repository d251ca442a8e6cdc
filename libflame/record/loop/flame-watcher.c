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

/* A script starts hundreds of processes that end sooner, and none is worth a capture. */
#define MIN_CPU_TO_JOIN_NS (10 * FLAME_NS_PER_MS)

static struct
{
  sem_t wake;
  gboolean has_new_loop;
  gboolean is_parked;
  FLAME_ALIGNED guint64 woken_at;
  gboolean expects_thread;
  guint n_asked; /* to settle */
  guint n_settled;

  /* These are the watcher's own. */
  gboolean has_own_files;
  gboolean is_set_up;
  gint64 dozing_cpu_ns;
  gboolean samples_all;
  guint64 looked_at;
  guint64 active_at;
} watcher;

/* Since when the loop has not served input, or 0 if it is idle or has returned to its caller. */
static guint64
get_busy_since (const FlameTarget *target)
{
  const FlameStoredLoop *loop = flame_target_get_loop (target);
  guint64 since = __atomic_load_n (&loop->busy_since, __ATOMIC_SEQ_CST);

  return FLAME_LOAD (loop->left_at) == 0 && FLAME_LOAD (loop->state) == flame_runtime_get_state ()
             ? since
             : 0;
}

static void
follow_loops (void)
{
  FlameStorage *storage = flame_runtime.storage;
  gboolean is_due = g_atomic_int_and ((guint *) &watcher.has_new_loop, 0);

  for (guint32 i = 0; is_due && i < FLAME_ACQUIRE (storage->header->n_threads); i++)
    {
      const FlameStoredThread *thread = flame_storage_get (storage, FLAME_REGION_THREADS, i);

      if (FLAME_LOAD (thread->loop.state) != 0 && FLAME_LOAD (thread->is_running))
        flame_sampler_follow (FLAME_LOAD (thread->tid));
    }

  if (flame_startup_is_before_loop () && flame_runtime_get_sample_rate () > 0)
    flame_sampler_follow (getpid ());
}

/* Of two pauses, of which -1 is for ever. */
static gint64
get_shorter (gint64 a_ns, gint64 b_ns)
{
  return (gint64) MIN ((guint64) a_ns, (guint64) b_ns);
}

static void
poke (void)
{
  sem_post (&watcher.wake);
}

/* A program that does not go through the preload module leaves GLib's loop without a word. That
 * shows only in its stack, or in the end of its thread. */
static void
note_busy_loop (const FlameTarget *target, guint64 since, guint64 now)
{
  FlameStoredLoop *loop = flame_target_get_loop (target);
  guint64 none = 0;

  FLAME_STORE (loop->inside_at, target->seen_in_loop_at);
  if (!target->has_ended && (FLAME_LOAD (loop->is_held) ||
                             target->seen_outside_loop_at <= MAX (target->seen_in_loop_at, since)))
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
  FlameStoredLoop *loop = flame_target_get_loop (target);
  guint64 since = get_busy_since (target);
  guint64 now = flame_runtime_now_after (since);
  gboolean has_moved = target->n_iterations != FLAME_LOAD (loop->n_iterations);
  gboolean is_long = since != 0 && now - since >= flame_runtime.stall / 2;
  gboolean is_wanted = is_long || (has_moved && FLAME_LOAD (loop->is_spinning));

  target->n_iterations = FLAME_LOAD (loop->n_iterations);

  /* The first sample of a stall also stands for its first half. */
  if (is_long && since != target->sampled_since && target->period_ns == 0)
    {
      target->cpu_ns = MIN (FLAME_LOAD (loop->busy_cpu_ns),
                            flame_read_system_clock (flame_target_get_clock (target)));
      flame_target_look (target, now);
      target->owed_ns = target->step_ns;
      target->is_catching_up = TRUE;
      target->sampled_since = since;
    }
  else if (is_wanted || target->period_ns > 0)
    flame_target_look (target, now);

  if (is_long && !is_settling)
    FLAME_STORE (loop->waited_ns, flame_waits_sample (target, since, now, FALSE));
  flame_target_sample (target, is_wanted ? period_ns : 0);

  if (is_long)
    note_busy_loop (target, since, now);
  if (target->has_ended)
    {
      flame_target_close (target);
      return -1;
    }

  if (is_wanted)
    return get_waiting_pause (target->ran_at, now, period_ns);
  if (since == 0)
    return has_moved ? flame_runtime.settings.stall_ns / 2 : -1;
  return MAX (flame_runtime_to_ns (since + flame_runtime.stall / 2 - now), 0);
}

/* Gives for how long the program may be quiet before this loop needs no more looks. */
static gint64
sample_waits (FlameTarget *target, guint64 now, gboolean is_settling)
{
  FlameStoredLoop *loop = flame_target_get_loop (target);
  gboolean is_starting = target->tid == getpid () && flame_startup_is_before_loop ();
  guint64 since = is_starting ? flame_runtime.launched_at : get_busy_since (target);
  gint64 waited_ns =
      flame_waits_sample (target, since != 0 && !is_settling ? MIN (since, now) : now, now, TRUE);

  if (!is_settling)
    FLAME_STORE (loop->waited_ns, waited_ns);
  if (since != 0 && since < now && !is_starting)
    note_busy_loop (target, since, now);

  if (since == 0)
    return QUIET_NS;
  return is_starting || FLAME_LOAD (loop->is_doubtful) ? QUIET_STARTUP_NS : G_MAXINT64;
}

static gint64
sample_all (gint64 rate, gboolean is_settling)
{
  gint64 period_ns = FLAME_NS_PER_S / rate;
  gint64 turn_ns = MIN (SAMPLES_PER_TURN * period_ns, FLAME_LONGEST_TURN_NS);
  guint64 now = watcher.looked_at = flame_runtime_now_after (watcher.looked_at);
  gboolean expects_thread = g_atomic_int_and ((guint *) &watcher.expects_thread, 0);
  gint64 used_ns = flame_sampler_look_at_all (now, expects_thread || !watcher.samples_all);
  FlameStoredSampling *figures = flame_sample_log_get_figures ();
  gint64 patience_ns = QUIET_NS;

  /* Each sample that is stored takes its weight off again. */
  FLAME_STORE (figures->rate, rate);
  if (watcher.samples_all || flame_startup_is_before_loop ())
    FLAME_ADD (figures->unsampled_ns, used_ns);
  watcher.samples_all = TRUE;

  FLAME_FOR_EACH_LOOP (target)
    {
      gint64 its_patience_ns = sample_waits (target, now, is_settling);

      patience_ns = MAX (patience_ns, its_patience_ns);
    }
  flame_sampler_sample_all (period_ns);

  FLAME_FOR_EACH_TARGET (target)
    watcher.active_at = MAX (watcher.active_at, target->ran_at);

  if (flame_runtime_to_ns (now - watcher.active_at) > patience_ns)
    return -1;
  return get_waiting_pause (watcher.active_at, now, turn_ns);
}

/* Without a sandbox's permission, all that is left is to show that the process is alive. */
static gint64
keep_time (void)
{
  gint64 pause_ns = -1;

  g_atomic_int_or (&flame_runtime.storage->header->sampling.flags, FLAME_SAMPLING_SANDBOXED);
  FLAME_FOR_EACH_LOOP (target)
    if (get_busy_since (target) != 0)
      {
        /* It waits, for all that is known. */
        FLAME_STORE (flame_target_get_loop (target)->waited_ns, G_MAXINT64);
        FLAME_STORE (flame_target_get_loop (target)->seen_at, flame_runtime_now ());
        pause_ns = MAX_PAUSE_NS;
      }
  return pause_ns;
}

/* Whether the program has computed since the last call. */
static gboolean
is_computing (void)
{
  gint64 before_ns = watcher.dozing_cpu_ns;

  watcher.dozing_cpu_ns = flame_read_system_clock (CLOCK_PROCESS_CPUTIME_ID) -
                          flame_read_system_clock (CLOCK_THREAD_CPUTIME_ID);
  return watcher.dozing_cpu_ns - before_ns > MIN_PAUSE_NS;
}

/* Before the process is part of the recording. Returns 0 once it has become so. */
static gint64
doze (void)
{
  gboolean is_busy;

  if (flame_sandbox_has_grown ())
    return -1;

  is_busy = is_computing ();
  if (watcher.dozing_cpu_ns >= MIN_CPU_TO_JOIN_NS &&
      flame_state_is_recording (flame_runtime_get_state ()))
    return flame_runtime_ensure_storage () != NULL ? 0 : -1;
  return is_busy ? MIN_CPU_TO_JOIN_NS / 2 : -1;
}

static void
set_up (void)
{
  flame_timers_init (poke);
  flame_sampler_init (watcher.has_own_files);
  g_atomic_int_set (&watcher.has_new_loop, TRUE);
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

  if (FLAME_ACQUIRE (flame_runtime.storage) == NULL && (pause_ns = doze ()) != 0)
    return pause_ns;

  pause_ns = -1;
  if (!watcher.is_set_up && !flame_sandbox_has_grown ())
    set_up ();

  if (flame_sandbox_has_grown ())
    pause_ns = is_recording ? keep_time () : -1;
  else if (!is_recording)
    {
      FLAME_FOR_EACH_TARGET (each)
        flame_target_look (each, flame_runtime_now ());
      flame_sampler_sample_all (0);
      watcher.samples_all = FALSE;

      /* Another process may start the recording, and only a loop or a scope would tell us. */
      if (rate > 0 && is_computing ())
        pause_ns = MAX_PAUSE_NS;
    }
  else if (rate > 0)
    {
      follow_loops ();
      pause_ns = sample_all (rate, is_settling);
    }
  else
    {
      follow_loops ();
      FLAME_FOR_EACH_LOOP (target)
        pause_ns = get_shorter (pause_ns, sample_stalls (target, is_settling));
    }

  g_atomic_int_set (&watcher.n_settled, n_asked);
  return pause_ns;
}

/* Either this sees that a loop is busy, or that loop sees that it has to wake us. Returns
 * whether it slept. */
static gboolean
park (void)
{
  gboolean is_needed = FALSE;

  FLAME_STORE (watcher.woken_at, 0);
  g_atomic_int_set (&watcher.is_parked, TRUE);
  if (flame_runtime_get_sample_rate () > 0 && !flame_sandbox_has_grown ())
    flame_alarm_set ();

  FLAME_FOR_EACH_LOOP (target)
    is_needed |=
        get_busy_since (target) != 0 && !FLAME_LOAD (flame_target_get_loop (target)->is_doubtful);
  if (!is_needed)
    TEMP_FAILURE_RETRY (sem_wait (&watcher.wake));
  g_atomic_int_set (&watcher.is_parked, FALSE);
  return !is_needed;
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

  watcher.has_own_files = flame_helper_isolate ("flame-watcher");
  watcher.is_set_up = FALSE;

  while (!flame_helper_should_stop ())
    {
      gint64 pause_ns = flame_watcher_step ();
      guint64 began_at, due_at;
      gboolean has_slept;

      if (!flame_sandbox_has_grown ())
        flame_stop_check_run (&stops, stops.at, stops.at, FALSE);

      /* Each check begins where the last one ended, unless the watcher was parked since. */
      began_at = due_at = stops.at;
      if (sem_trywait (&watcher.wake) == 0)
        has_slept = FALSE;
      else if (pause_ns >= 0)
        {
          pause_ns = CLAMP (pause_ns, MIN_PAUSE_NS, FLAME_NS_PER_S);
          due_at += flame_runtime_to_ticks (pause_ns);
          sleep_for (pause_ns);
          has_slept = TRUE;
        }
      else if ((has_slept = park ()))
        began_at = due_at = FLAME_LOAD (watcher.woken_at);

      while (sem_trywait (&watcher.wake) == 0)
        ;

      /* First of all, since any other system call may now be fatal. */
      if (!flame_sandbox_has_grown () &&
          !flame_sandbox_check (flame_thread_files_read_own_status ()))
        flame_stop_check_run (&stops, began_at, due_at, has_slept);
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
    flame_alarm_start ();
  flame_helper_start (FLAME_HELPER_WATCHER, run, interrupt, NULL);

  if (FLAME_ACQUIRE (flame_runtime.storage) == NULL)
    return;

  if (flame_sandbox_has_grown ())
    g_atomic_int_or (&flame_runtime.storage->header->sampling.flags, FLAME_SAMPLING_SANDBOXED);
  poke ();
}

void
flame_watcher_notice_loop (void)
{
  g_atomic_int_set (&watcher.has_new_loop, TRUE);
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
    usleep (100);
}

gboolean
flame_hooks_wants_thread_start (void)
{
  return flame_runtime.control != NULL && flame_signal_stacks_are_needed () &&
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
  flame_alarm_init (poke);
  flame_sampler_after_fork ();
  flame_stall_log_after_fork ();
}
