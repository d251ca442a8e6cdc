/* Divides the loop's time into periods and sleeps, and finds the stalls among them. */

#include "libflame/record/loop/flame-periods.h"

#include "libflame/base/flame-errno.h"
#include "libflame/base/flame-units.h"
#include "libflame/record/loop/flame-spin.h"
#include "libflame/record/loop/flame-stall-log.h"
#include "libflame/record/loop/flame-startup.h"
#include "libflame/record/loop/flame-watcher.h"
#include "libflame/record/scopes/flame-catalog.h"
#include "libflame/record/scopes/flame-threads.h"

/* Reading the thread's CPU time is a system call, so a reading serves for this long. */
#define CPU_READING_LIFE_NS FLAME_NS_PER_MS

/* A poll that is over sooner did not sleep. */
#define MIN_SLEEP_NS (50 * FLAME_NS_PER_US)

/* A caller that iterates again within this time has not left the loop, as in g_application_run().
 */
#define MIN_ABSENCE_NS FLAME_NS_PER_MS

typedef struct
{
  guint64 start;
  gint64 cpu_ns;
  guint64 n_periods;
  guint64 longest_period;
  guint64 logged_until; /* 0 unless it is in the log as a stall */
} Stretch;

static struct
{
  FlameRecorder *recorder; /* other threads only compare it with their own */
  FlameStoredLoop *stored;
  FlameState state;
  GPid tid;
  guint32 entry;

  /* The constants above, in ticks. */
  guint64 min_sleep;
  guint64 min_absence;
  guint64 cpu_reading_life;

  guint64 busy_since; /* 0 between periods */
  guint64 idle_since;
  guint64 cpu_read_at;
  gint64 cpu_ns;
  Stretch stretch;
  FlameSpin spin;
} periods;

static gint64
read_cpu (void)
{
  return flame_read_system_clock (CLOCK_THREAD_CPUTIME_ID);
}

static gboolean
is_our_thread (void)
{
  FlameRecorder *recorder = flame_thread_recorder;

  return recorder != NULL && recorder == FLAME_LOAD (periods.recorder) &&
         recorder->thread->tid == periods.tid;
}

static gboolean
is_cleared (FlameState state)
{
  return flame_state_get_epoch (state) != flame_state_get_epoch (periods.state);
}

static void
begin_stretch (guint64 start)
{
  if (G_UNLIKELY (periods.recorder->long_scopes.n_scopes > 0))
    flame_startup_keep_scopes (&periods.recorder->long_scopes);
  periods.recorder->long_scopes.n_scopes = 0;
  periods.stretch = (Stretch){ start, periods.cpu_ns };

  FLAME_STORE (periods.stored->busy_cpu_ns, periods.cpu_ns);
  FLAME_RELEASE (periods.stored->busy_since, start);
}

/* A stall is logged as soon as it is one, and again for each period that prolongs it. */
static G_GNUC_NO_INLINE void
log_stretch (guint64 end, gint64 cpu_ns, FlameStoredFlags flags)
{
  Stretch *stretch = &periods.stretch;
  FlameLongScopes scopes = periods.recorder->long_scopes;
  FlameStoredStall stall = {
    .start = stretch->start,
    .end = end,
    .cpu_ns = cpu_ns - stretch->cpu_ns,
    .n_iterations = stretch->n_periods,
    .flags =
        flags | (stretch->longest_period < (end - stretch->start) / 2 ? FLAME_STORED_STARVED : 0),
  };

  stall.flags |=
      flame_stored_loop_judge_sleep (periods.stored, &flame_runtime.control->clock, stall.start);

  /* The scopes that are still open are those around a nested loop. */
  flame_recorder_list_open (periods.recorder, end, &scopes);
  flame_stall_log_count (&stall, &stretch->logged_until);
  flame_stall_log_put (periods.recorder, &stall, scopes.scopes, scopes.n_scopes);
}

static void
abandon (void)
{
  periods.busy_since = periods.idle_since = 0;
  periods.spin = (FlameSpin){ 0 };

  if (periods.stored != NULL)
    {
      FLAME_STORE (periods.stored->busy_since, 0);
      FLAME_STORE (periods.stored->is_spinning, FALSE);
    }
}

/* Gives the time, or 0 if there was no period to end. It may have ended earlier: at a stop, or when
 * the loop returned to its caller. */
static guint64
end_period (void)
{
  guint64 start = periods.busy_since;
  FlameStoredFlags flags = 0;
  guint64 now, end, left_at;
  FlameState state;

  if (start == 0)
    return 0;

  state = flame_runtime_get_state ();
  if (G_UNLIKELY (!is_our_thread () || is_cleared (state)))
    {
      abandon ();
      return 0;
    }

  end = now = flame_runtime_now_after (start);
  if (G_UNLIKELY (state != periods.state))
    {
      end = CLAMP (flame_control_get_stop (flame_runtime.control, periods.state), start, end);
      flags = FLAME_STORED_CUT;
    }

  left_at = FLAME_LOAD (periods.stored->left_at);
  if (G_UNLIKELY (left_at >= start && left_at < end))
    {
      end = left_at;
      flags = 0;
    }

  /* Other work in a spin is always kept, so that its samples are not taken for the spin's. */
  if (flame_runtime.settings.automatic_scopes &&
      (end - start >= periods.recorder->keep_from ||
       (periods.spin.start != 0 && flame_runtime_to_ns (end - start) > FLAME_MAX_TINY_NS)))
    flame_ring_writer_add (&periods.recorder->ring, FLAME_RECORD_LOOP, periods.entry, start, end,
                           flags, 0);

  periods.stretch.n_periods++;
  periods.stretch.longest_period = MAX (periods.stretch.longest_period, end - start);

  /* Where the caller has had the thread for long, only the watcher knows the CPU time that counts.
   */
  if (G_UNLIKELY (end > periods.stretch.start + flame_runtime.stall))
    log_stretch (end,
                 now - end > flame_runtime.stall / 2 ? FLAME_LOAD (periods.stored->seen_cpu_ns)
                                                     : read_cpu (),
                 flags);

  /* A spin at a high priority starves input too, but it is one finding and not two. */
  if (flame_spin_add (&periods.spin, periods.recorder, start, end, periods.cpu_ns))
    begin_stretch (end);

  periods.busy_since = 0;
  periods.idle_since = end;
  FLAME_ADD (periods.stored->n_iterations, 1);
  FLAME_ADD (periods.stored->busy, end - start);
  return now;
}

/* For a new recording, or a loop that has moved to another thread. */
static G_GNUC_NO_INLINE void
start_over (FlameRecorder *recorder)
{
  FLAME_KEEP_ERRNO ();
  FlameStoredLoop *stored = &recorder->ring.storage->header->loop;

  if (is_our_thread () && !is_cleared (recorder->state))
    flame_spin_end (&periods.spin, recorder);
  abandon ();

  FLAME_STORE (periods.recorder, recorder);
  periods.stored = stored;
  periods.state = recorder->state;
  periods.tid = recorder->thread->tid;
  periods.entry = flame_catalog_intern (&(FlameEntry){ .name = "main loop" });
  periods.min_sleep = flame_runtime_to_ticks (MIN_SLEEP_NS);
  periods.min_absence = flame_runtime_to_ticks (MIN_ABSENCE_NS);
  periods.cpu_reading_life = flame_runtime_to_ticks (CPU_READING_LIFE_NS);
  periods.cpu_read_at = periods.stretch.start = 0;

  FLAME_STORE (stored->state, recorder->state);
  FLAME_STORE (stored->thread, recorder->ring.thread);
  if (stored->epoch != recorder->epoch)
    {
      FLAME_STORE (stored->n_iterations, 0);
      FLAME_STORE (stored->busy, 0);
      FLAME_STORE (stored->idle, 0);
      FLAME_STORE (stored->n_stalls, 0);
      FLAME_STORE (stored->stalled, 0);
      FLAME_RELEASE (stored->epoch, recorder->epoch);
    }

  flame_watcher_follow (periods.tid);
  periods.idle_since = flame_runtime_now ();
}

/* This thread's recorder, if the loop's time is being recorded. */
static FlameRecorder *
follow_loop (void)
{
  FlameState state = flame_runtime_get_state ();
  FlameRecorder *recorder;

  if (!flame_state_is_recording (state) || (recorder = flame_threads_get_recorder (state)) == NULL)
    return NULL;

  if (G_UNLIKELY (!is_our_thread () || state != periods.state || periods.idle_since == 0))
    start_over (recorder);
  return recorder;
}

void
flame_periods_wake (void)
{
  guint64 now = end_period ();
  gboolean was_busy = now != 0 && now == periods.idle_since;
  gboolean has_slept;

  if (follow_loop () == NULL)
    {
      if (periods.stored != NULL)
        FLAME_STORE (periods.stored->busy_since, 0);
      return;
    }

  if (now < periods.idle_since)
    now = flame_runtime_now_after (periods.idle_since);
  if (now - periods.cpu_read_at > periods.cpu_reading_life)
    {
      periods.cpu_ns = read_cpu ();
      periods.cpu_read_at = now;
    }

  has_slept = !was_busy && now - periods.idle_since > periods.min_sleep;
  if (has_slept)
    flame_spin_notice_pause (&periods.spin, periods.recorder);
  if (has_slept || periods.stretch.start == 0)
    begin_stretch (now);

  periods.busy_since = now;
  FLAME_ADD (periods.stored->idle, now - periods.idle_since);
  FLAME_STORE (periods.stored->left_at, 0);
  if (!was_busy)
    {
      __atomic_store_n (&periods.stored->busy_since, periods.stretch.start, __ATOMIC_SEQ_CST);
      flame_watcher_wake (now);
    }
}

void
flame_periods_serve (void)
{
  if (periods.busy_since != 0)
    begin_stretch (periods.busy_since);
}

void
flame_periods_sleep (void)
{
  if (end_period () != 0)
    FLAME_RELEASE (periods.stored->busy_since, 0);
}

void
flame_periods_prepare (void)
{
  guint64 left_at;

  if (G_UNLIKELY (periods.busy_since == 0))
    {
      flame_startup_reach_loop (follow_loop ());
      return;
    }

  if ((left_at = FLAME_LOAD (periods.stored->left_at)) == 0)
    return;

  if (flame_runtime_now () - left_at < periods.min_absence)
    FLAME_STORE (periods.stored->left_at, 0);
  else
    flame_periods_sleep ();
}

void
flame_periods_join_late (void)
{
  flame_startup_reach_loop (NULL);
  flame_periods_wake ();
}

void
flame_periods_leave (void)
{
  if (is_our_thread () && periods.busy_since != 0 && FLAME_LOAD (periods.stored->left_at) == 0)
    FLAME_STORE (periods.stored->left_at, flame_runtime_now ());
}

void
flame_periods_notice_frame (void)
{
  if (is_our_thread () && periods.busy_since != 0 && flame_startup_reach_frame (periods.recorder))
    {
      periods.cpu_ns = read_cpu ();
      periods.spin = (FlameSpin){ 0 };
      begin_stretch (flame_runtime_now ());
    }
}

void
flame_periods_finish (gboolean may_have_left)
{
  if (!is_our_thread ())
    return;

  /* The samples that are still to be read may show that the loop returned long ago. */
  if (periods.busy_since != 0 && may_have_left && FLAME_LOAD (periods.stored->left_at) == 0 &&
      flame_runtime_now () - periods.stretch.start > flame_runtime.stall)
    flame_watcher_settle ();

  flame_periods_sleep ();
  if (!is_cleared (flame_runtime_get_state ()))
    flame_spin_end (&periods.spin, periods.recorder);
  periods.stretch.start = 0;
}

void
flame_periods_after_fork (void)
{
  memset (&periods, 0, sizeof periods);
}
