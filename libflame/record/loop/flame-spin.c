/* Finds a spinning loop. Tiny iterations count only in streaks, since a quick timer between chunks
 * of real work is tiny too. Streaks with no sleep between them make one spin, whatever else runs
 * there. It is reported once the streaks alone have taken as long as a stall. */

#include "libflame/record/loop/flame-spin.h"

#include <sys/resource.h>

#include "libflame/base/flame-units.h"
#include "libflame/record/flame-sandbox.h"
#include "libflame/record/loop/flame-stall-log.h"

#define MIN_STREAK 16

/* After this many iterations without a streak, the source is no longer spinning. */
#define MAX_OTHERS 256

/* -1 if that is not known. */
static long
count_sleeps (void)
{
  struct rusage usage;

  return !flame_runtime.settings.scripted_clock && !flame_sandbox_binds_program () &&
                 getrusage (RUSAGE_THREAD, &usage) == 0
             ? usage.ru_nvcsw
             : -1;
}

/* Of the scopes that began right in the period from @start, the one that has run most often. */
static guint32
find_source (FlameRecorder *recorder, guint64 start)
{
  guint32 n_paths = FLAME_ACQUIRE (recorder->ring.storage->header->n_paths);
  const FlameStoredPath *paths = recorder->paths;
  guint32 found = 0;

  for (guint32 id = recorder->current + 1; id < n_paths; id++)
    if (FLAME_LOAD (paths[id].parent) == recorder->current && paths[id].start >= start &&
        paths[id].n_calls > MAX (paths[found].n_calls, MIN_STREAK - 1))
      found = id;
  return found;
}

static void
log_spin (FlameSpin *self, FlameRecorder *recorder)
{
  FlameStoredStall stall = { .start = self->start,
                             .end = self->end,
                             .cpu_ns = self->end_cpu_ns - self->start_cpu_ns,
                             .n_iterations = self->n_periods,
                             .flags = FLAME_STORED_SPIN };

  flame_stall_log_count (recorder, &stall, &self->logged_until);
  flame_stall_log_put (recorder, &stall,
                       &(FlameStoredScope){ self->start, self->end, 0, self->path },
                       self->path != 0);
}

void
flame_spin_end (FlameSpin *self, FlameRecorder *recorder)
{
  if (self->logged_until != 0)
    log_spin (self, recorder);

  FLAME_STORE (recorder->thread->loop.is_spinning, FALSE);
  *self = (FlameSpin){ 0 };
}

void
flame_spin_notice_pause (FlameSpin *self, FlameRecorder *recorder)
{
  if (self->start == 0)
    self->n_tiny = 0;
  else if (self->n_sleeps < 0 || count_sleeps () != self->n_sleeps)
    flame_spin_end (self, recorder);
}

static void
prolong (FlameSpin *self, FlameRecorder *recorder, guint64 start, guint64 end)
{
  guint64 threshold = flame_runtime.stall;

  if (self->n_tiny == MIN_STREAK)
    self->n_sleeps = count_sleeps ();
  self->n_periods += self->n_others + 1;
  self->n_others = 0;
  self->wasted += end - (self->n_tiny == MIN_STREAK ? self->streak_start : start);
  self->end = end;

  if (self->wasted <= threshold / 2)
    return;

  /* It is brought up to date now and then, in case the process is killed. */
  FLAME_STORE (recorder->thread->loop.is_spinning, TRUE);
  if (self->wasted > threshold && end - self->logged_until > threshold / 2)
    {
      if (self->path == 0 && self->logged_until == 0)
        self->path = find_source (recorder, start);
      log_spin (self, recorder);
    }
}

gboolean
flame_spin_add (FlameSpin *self, FlameRecorder *recorder, guint64 start, guint64 end, gint64 cpu_ns)
{
  if ((double) (end - start) * flame_runtime.control->clock.ns_per_tick > FLAME_MAX_TINY_NS)
    self->n_tiny = 0;
  else if (self->n_tiny++ == 0)
    self->streak_start = start;

  if (self->n_tiny >= MIN_STREAK)
    {
      if (self->start == 0)
        *self = (FlameSpin){ self->streak_start, .start_cpu_ns = cpu_ns, .n_tiny = MIN_STREAK,
                             .n_others = MIN_STREAK - 1, .streak_start = self->streak_start };
      self->end_cpu_ns = cpu_ns;
      prolong (self, recorder, start, end);
      return TRUE;
    }

  /* Other work may sleep, and that does not end the spin. */
  if (self->start != 0 && self->n_tiny == 0)
    self->n_sleeps = count_sleeps ();
  if (self->start != 0 && ++self->n_others > MAX_OTHERS)
    flame_spin_end (self, recorder);
  return FALSE;
}
