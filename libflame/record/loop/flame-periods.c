/* Divides the loop's time into busy and idle periods, and finds the stalls among them. */

#include "libflame/record/loop/flame-periods.h"

#include "libflame/base/flame-units.h"
#include "libflame/record/loop/flame-stall-log.h"
#include "libflame/record/loop/flame-watcher.h"
#include "libflame/record/scopes/flame-catalog.h"
#include "libflame/record/scopes/flame-threads.h"

/* Reading the thread's CPU time is a system call, so a reading serves for this long. */
#define CPU_READING_LIFE_NS FLAME_NS_PER_MS

/* A poll that is over sooner did not sleep. */
#define MIN_SLEEP_NS (50 * FLAME_NS_PER_US)

/* Iterations of which this many fit into a stall are tiny. */
#define TINY_PER_STALL 25

/* Iterations with no sleep between them. It is a stall once the tiny ones alone add up to one. */
typedef struct
{
  guint64 start;
  guint64 end;
  gint64 cpu_ns;
  guint64 n_iterations;
  guint64 tiny;
} Spin;

static struct
{
  FlameRecorder *recorder; /* other threads only compare it with their own */
  FlameStoredLoop *stored;
  FlameState state;
  GPid tid;
  guint32 entry;

  guint64 stall;
  guint64 min_sleep;
  guint64 cpu_reading_life;

  guint64 busy_since;
  guint64 idle_since;
  guint64 cpu_read_at;
  gint64 cpu_ns;
  Spin spin;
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
add_stall (FlameStoredStall *stall, const FlameLongScopes *scopes)
{
  stall->state = periods.state;
  stall->thread = periods.recorder->ring.thread;
  flame_stall_log_finish (stall, scopes);

  FLAME_ADD (periods.stored->n_stalls, 1);
  FLAME_ADD (periods.stored->stalled, stall->end - stall->start);
}

/* @cpu_ns is the thread's, when the spin ended. */
static void
end_spin (gint64 cpu_ns)
{
  const Spin *spin = &periods.spin;

  if (spin->tiny > periods.stall && !is_cleared (flame_runtime_get_state ()))
    add_stall (&(FlameStoredStall){ .start = spin->start,
                                    .end = spin->end,
                                    .cpu_ns = cpu_ns - spin->cpu_ns,
                                    .n_iterations = spin->n_iterations,
                                    .flags = FLAME_STORED_SPIN },
               NULL);

  periods.spin = (Spin){ 0 };
  FLAME_STORE (periods.stored->spinning_since, 0);
}

static void
add_to_spin (guint64 start, guint64 end)
{
  Spin *spin = &periods.spin;

  if (end - start > periods.stall / 2)
    {
      end_spin (periods.stored->busy_cpu_ns);
      return;
    }

  if (spin->n_iterations++ == 0)
    *spin = (Spin){ start, start, periods.stored->busy_cpu_ns, 1, 0 };
  if (end - spin->end <= periods.stall / TINY_PER_STALL)
    spin->tiny += end - spin->end;
  spin->end = end;

  if (G_UNLIKELY (spin->tiny > periods.stall / 2 && periods.stored->spinning_since == 0))
    {
      FLAME_STORE (periods.stored->spinning_cpu_ns, spin->cpu_ns);
      FLAME_RELEASE (periods.stored->spinning_since, spin->start);
    }
}

void
flame_periods_abandon (void)
{
  periods.busy_since = periods.idle_since = 0;
  periods.spin = (Spin){ 0 };
  if (periods.stored != NULL)
    {
      FLAME_STORE (periods.stored->busy_since, 0);
      FLAME_STORE (periods.stored->spinning_since, 0);
    }
}

static void
reset_sums (FlameStoredLoop *stored, guint32 epoch)
{
  FLAME_STORE (stored->n_iterations, 0);
  FLAME_STORE (stored->busy, 0);
  FLAME_STORE (stored->idle, 0);
  FLAME_STORE (stored->n_stalls, 0);
  FLAME_STORE (stored->stalled, 0);
  FLAME_RELEASE (stored->epoch, epoch);
}

/* For a new recording, or a loop that has moved to another thread. */
static G_GNUC_NO_INLINE void
start_over (FlameRecorder *recorder)
{
  if (is_our_thread ())
    end_spin (read_cpu ());
  flame_periods_abandon ();

  FLAME_STORE (periods.recorder, recorder);
  periods.stored = &recorder->ring.storage->header->loop;
  periods.state = recorder->state;
  periods.tid = recorder->thread->tid;
  periods.entry = flame_catalog_intern (&(FlameEntry){ .name = "main loop" });
  periods.stall = flame_runtime_to_ticks (flame_runtime.settings.stall_ns);
  periods.min_sleep = flame_runtime_to_ticks (MIN_SLEEP_NS);
  periods.cpu_reading_life = flame_runtime_to_ticks (CPU_READING_LIFE_NS);
  periods.cpu_read_at = 0;
  periods.idle_since = flame_runtime_now ();

  FLAME_STORE (periods.stored->thread, recorder->ring.thread);
  if (periods.stored->epoch != recorder->epoch)
    reset_sums (periods.stored, recorder->epoch);
  flame_watcher_follow (recorder);
}

void
flame_periods_begin_busy (gboolean may_have_slept)
{
  FlameState state = flame_runtime_get_state ();
  FlameRecorder *recorder;
  guint64 now;

  if (!flame_state_is_recording (state) || (recorder = flame_threads_get_recorder (state)) == NULL)
    return;
  if (G_UNLIKELY (!is_our_thread () || state != periods.state || periods.idle_since == 0))
    start_over (recorder);

  now = flame_runtime_now_after (periods.idle_since);
  if (now - periods.cpu_read_at > periods.cpu_reading_life)
    {
      periods.cpu_ns = read_cpu ();
      periods.cpu_read_at = now;
    }
  if (may_have_slept && now - periods.idle_since > periods.min_sleep)
    end_spin (periods.cpu_ns);

  recorder->long_scopes.n_scopes = 0;
  periods.busy_since = now;
  FLAME_ADD (periods.stored->idle, now - periods.idle_since);
  FLAME_STORE (periods.stored->busy_cpu_ns, periods.cpu_ns);
  __atomic_store_n (&periods.stored->busy_since, now, __ATOMIC_SEQ_CST);
  flame_watcher_wake ();
}

/* The scopes that are still open are those around a nested loop. */
static G_GNUC_NO_INLINE void
add_busy_stall (guint64 end, gboolean has_left, FlameStoredFlags flags)
{
  FlameRecorder *recorder = periods.recorder;
  FlameStoredStall stall = {
    .start = periods.busy_since, .end = end, .n_iterations = 1, .flags = flags
  };

  for (guint32 id = recorder->current; id != recorder->root; id = recorder->paths[id].parent)
    if (recorder->paths[id].start < end)
      flame_long_scopes_add (&recorder->long_scopes,
                             &(FlameStoredScope){ recorder->paths[id].start, end, 0, id });

  stall.cpu_ns = has_left ? -1 : read_cpu () - periods.stored->busy_cpu_ns;
  add_stall (&stall, &recorder->long_scopes);
}

void
flame_periods_end_busy (void)
{
  guint64 start = periods.busy_since;
  FlameStoredFlags flags = 0;
  FlameState state;
  guint64 end, left_at;

  if (start == 0)
    return;

  state = flame_runtime_get_state ();
  if (G_UNLIKELY (!is_our_thread () || is_cleared (state)))
    {
      flame_periods_abandon ();
      return;
    }

  end = periods.idle_since = flame_runtime_now_after (start);
  if (G_UNLIKELY (state != periods.state))
    {
      end = CLAMP (flame_control_get_stop (flame_runtime.control, periods.state), start, end);
      flags = FLAME_STORED_CUT;
    }

  left_at = FLAME_LOAD (periods.stored->left_at);
  if (G_UNLIKELY (left_at > start && left_at < end))
    {
      end = left_at;
      flags = 0;
    }

  if (end - start >= periods.recorder->keep_from && flame_runtime.settings.automatic_scopes)
    flame_ring_writer_add (&periods.recorder->ring, FLAME_RECORD_LOOP, periods.entry, start, end,
                           flags, 0);
  if (G_UNLIKELY (end - start > periods.stall))
    add_busy_stall (end, end == left_at, flags);

  add_to_spin (start, end);
  if (G_UNLIKELY (end != periods.idle_since))
    end_spin (read_cpu ());

  periods.busy_since = 0;
  FLAME_ADD (periods.stored->n_iterations, 1);
  FLAME_ADD (periods.stored->busy, end - start);
  FLAME_RELEASE (periods.stored->busy_since, 0);
}

void
flame_periods_finish (gboolean wait_for_sample)
{
  if (!is_our_thread ())
    return;

  /* The sample in hand may be the only one, or show that the loop returned long ago. */
  if (wait_for_sample)
    flame_watcher_settle ();
  flame_periods_end_busy ();
  end_spin (read_cpu ());
}

void
flame_periods_after_fork (void)
{
  memset (&periods, 0, sizeof periods);
}
