/* The thread that samples the loop's thread in a stall. */

#include "libflame/record/loop/flame-watcher.h"

#include <semaphore.h>
#include <unistd.h>

#include "libflame/base/flame-units.h"
#include "libflame/record/flame-helper.h"
#include "libflame/record/loop/flame-stall-log.h"

/* Samples come ten to a stall's threshold at first, and thin out as it goes on. */
#define SAMPLES_PER_THRESHOLD 10
#define SAMPLES_PER_DOUBLING 40
#define MIN_SLEEP_NS (500 * FLAME_NS_PER_US)
#define MAX_SAMPLE_INTERVAL_NS (100 * FLAME_NS_PER_MS)

#define MAX_SETTLE_MS 500

typedef struct
{
  guint64 start;
  guint64 sampled_until;
  guint64 n_iterations_before;
} Progress;

static struct
{
  FlameRecorder *recorder; /* stored with release order, so that whoever sees it sees cpu_clock */
  clockid_t cpu_clock;
  gboolean is_parked;
  gboolean is_sampling;
  sem_t wake;
  guint64 n_iterations; /* at the last step */
  Progress progress;
} watcher;

static FlameStoredLoop *
get_loop (void)
{
  return &flame_runtime.storage->header->loop;
}

static void
sleep_for (gint64 duration_ns)
{
  duration_ns = CLAMP (duration_ns, MIN_SLEEP_NS, FLAME_NS_PER_S);
  nanosleep (&(struct timespec){ duration_ns / FLAME_NS_PER_S, duration_ns % FLAME_NS_PER_S },
             NULL);
}

/* Either this sees the new period, or the loop sees that it has to wake us. */
static void
park (guint64 busy_since)
{
  g_atomic_int_set (&watcher.is_parked, TRUE);
  if (__atomic_load_n (&get_loop ()->busy_since, __ATOMIC_SEQ_CST) != busy_since &&
      g_atomic_int_compare_and_exchange (&watcher.is_parked, TRUE, FALSE))
    return;

  TEMP_FAILURE_RETRY (sem_wait (&watcher.wake));
}

static void
store_sample (FlameStoredStall *period, const FlameSnapshot *snapshot, Progress *progress)
{
  static FlameBacktrace stack;

  /* Entered first: unwinding can outlast the period. */
  if (progress->sampled_until == period->start)
    flame_stall_log_update (period);

  flame_unwind (snapshot, &stack);
  if (stack.is_outside_loop && period->flags != FLAME_STORED_SPIN)
    {
      FLAME_STORE (get_loop ()->left_at, progress->sampled_until + 1);
      return;
    }

  flame_stall_log_update (period);
  flame_stall_log_add_sample (period->start, snapshot, &stack,
                              flame_runtime_to_ns (period->end - progress->sampled_until));
  progress->sampled_until = period->end;
}

static void
sample (guint64 start, gboolean is_spin, Progress *progress)
{
  FlameStoredLoop *loop = get_loop ();
  FlameRecorder *recorder = FLAME_ACQUIRE (watcher.recorder);
  FlameTarget target = { FLAME_LOAD (recorder->thread->tid), FLAME_LOAD (watcher.cpu_clock),
                         &recorder->current };
  FlameStoredStall period = { .start = start,
                              .state = flame_runtime_get_state (),
                              .thread = FLAME_LOAD (loop->thread) };
  const FlameSnapshot *snapshot;

  if (progress->start != start)
    *progress = (Progress){ start, start, FLAME_LOAD (loop->n_iterations) };

  if (!FLAME_LOAD (recorder->thread->is_running))
    FLAME_STORE (loop->left_at, progress->sampled_until + 1);
  else if ((snapshot = flame_sampler_take (&target)) != NULL)
    {
      period.end = flame_runtime_now_after (progress->sampled_until);
      period.flags = is_spin ? FLAME_STORED_SPIN : 0;
      period.n_iterations = FLAME_LOAD (loop->n_iterations) - progress->n_iterations_before + 1;
      period.cpu_ns =
          flame_read_system_clock (target.cpu_clock) -
          (is_spin ? FLAME_LOAD (loop->spinning_cpu_ns) : FLAME_LOAD (loop->busy_cpu_ns));

      g_atomic_int_set (&watcher.is_sampling, TRUE);
      if (start ==
          (is_spin ? FLAME_ACQUIRE (loop->spinning_since) : FLAME_ACQUIRE (loop->busy_since)))
        store_sample (&period, snapshot, progress);
      g_atomic_int_set (&watcher.is_sampling, FALSE);
    }
}

static gint64
get_age_ns (guint64 start)
{
  return flame_runtime_to_ns (flame_runtime_now () - start);
}

static gint64
get_sample_interval_ns (guint64 start)
{
  gint64 interval_ns = MAX (flame_runtime.settings.stall_ns / SAMPLES_PER_THRESHOLD,
                            get_age_ns (start) / SAMPLES_PER_DOUBLING);

  return MIN (interval_ns, MAX_SAMPLE_INTERVAL_NS);
}

gint64
flame_watcher_step (void)
{
  gint64 patience_ns = flame_runtime.settings.stall_ns / 2;
  FlameStoredLoop *loop = get_loop ();
  guint64 busy_since = FLAME_ACQUIRE (loop->busy_since);
  guint64 spinning_since = FLAME_ACQUIRE (loop->spinning_since);
  gboolean is_busy = busy_since > FLAME_LOAD (loop->left_at);
  gboolean has_moved = watcher.n_iterations != FLAME_LOAD (loop->n_iterations);
  gboolean is_long = is_busy && get_age_ns (busy_since) >= patience_ns;

  watcher.n_iterations = FLAME_LOAD (loop->n_iterations);

  if (!flame_state_is_recording (flame_runtime_get_state ()) || (!is_busy && !has_moved))
    return -1;
  if (!is_long && (spinning_since == 0 || !has_moved))
    return MAX (0, patience_ns - (is_busy ? get_age_ns (busy_since) : 0));

  sample (is_long ? busy_since : spinning_since, !is_long, &watcher.progress);
  return get_sample_interval_ns (watcher.progress.start);
}

static gpointer
run (gpointer data)
{
  flame_helper_isolate ("flame-watcher");

  while (!flame_helper_should_stop ())
    {
      guint64 busy_since = FLAME_ACQUIRE (get_loop ()->busy_since);
      gint64 pause_ns = flame_watcher_step ();

      if (pause_ns < 0)
        park (busy_since);
      else
        sleep_for (pause_ns);
    }

  return NULL;
}

static void
interrupt (gpointer data)
{
  sem_post (&watcher.wake);
}

void
flame_watcher_follow (FlameRecorder *recorder)
{
  clockid_t cpu_clock = CLOCK_THREAD_CPUTIME_ID;

  if (FLAME_LOAD (watcher.recorder) == NULL)
    {
      sem_init (&watcher.wake, 0, 0);
      flame_unwinder_init ();
    }

  pthread_getcpuclockid (pthread_self (), &cpu_clock);
  FLAME_STORE (watcher.cpu_clock, cpu_clock);
  FLAME_RELEASE (watcher.recorder, recorder);

  /* Samples are taken in real time. */
  if (!flame_runtime.settings.scripted_clock)
    flame_helper_start (FLAME_HELPER_WATCHER, run, interrupt, NULL);
}

void
flame_watcher_wake (void)
{
  if (G_UNLIKELY (g_atomic_int_get (&watcher.is_parked)) &&
      g_atomic_int_compare_and_exchange (&watcher.is_parked, TRUE, FALSE))
    sem_post (&watcher.wake);
}

void
flame_watcher_settle (void)
{
  for (int i = 0; i < MAX_SETTLE_MS && g_atomic_int_get (&watcher.is_sampling); i++)
    g_usleep (1000);
}

void
flame_watcher_after_fork (void)
{
  memset (&watcher, 0, sizeof watcher);
  flame_sampler_after_fork ();
  flame_stall_log_after_fork ();
}
