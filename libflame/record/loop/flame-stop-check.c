/* Notices that the process was stopped, by a signal, a debugger or a freezer, with no handler.
 *
 * The watcher is stopped with the rest, so it wakes late. It would also be late on a machine that
 * is overloaded. But the kernel counts how often it gives up the processor by its own will, and a
 * stop is one such time more than it meant to. */

#include "libflame/record/loop/flame-stop-check.h"

#include <sys/resource.h>

#include "libflame/base/flame-units.h"
#include "libflame/record/loop/flame-stall-log.h"
#include "libflame/record/stacks/flame-sampler.h"
#include "libflame/record/stacks/flame-waits.h"

/* At work, the watcher may also wait for a lock whose holder has no processor. */
#define MIN_STOP_ASLEEP_NS (20 * FLAME_NS_PER_MS)
#define MIN_STOP_AT_WORK_NS (250 * FLAME_NS_PER_MS)

static void
add_stop (FlameTarget *target, guint64 began_at, guint64 due_at, guint64 now, gint64 used_ns)
{
  guint64 busy_since = FLAME_ACQUIRE (flame_target_get_loop (target)->busy_since);
  guint64 start;

  /* It began at some time in the turn. If the loop was at work, it was not before that began. */
  if (busy_since == 0 || busy_since > due_at)
    busy_since = flame_stall_log_find_start (target->recorder->ring.thread, due_at);
  start = MAX (began_at, busy_since);

  flame_sample_log_add (
      (FlameStoredTotal){ .path = target->recorder->root, .activity = FLAME_STORED_STOPPED }, start,
      flame_runtime_to_ns (now - start) - used_ns);
  flame_waits_skip (target, now);
}

/* A stop must not come between the time and the counts, or neither check would see all of it. */
static gboolean
read_counts (FlameStopCheck *self)
{
  for (int i = 0; i < 3; i++)
    {
      guint64 now = flame_runtime_now_after (self->at);
      struct rusage usage;

      if (getrusage (RUSAGE_THREAD, &usage) != 0)
        return FALSE;

      *self = (FlameStopCheck){ now, usage.ru_nvcsw, usage.ru_majflt };
      if (flame_runtime_to_ns (flame_runtime_now () - now) < MIN_STOP_ASLEEP_NS / 2)
        break;
    }
  return TRUE;
}

void
flame_stop_check_run (FlameStopCheck *self, guint64 began_at, guint64 due_at, gboolean has_slept)
{
  FlameStopCheck before = *self;
  gboolean was_stopped;
  gint64 late_ns;

  if (!read_counts (self))
    return;

  late_ns = flame_runtime_to_ns (self->at - due_at);
  was_stopped = due_at != 0 && late_ns >= (has_slept ? MIN_STOP_ASLEEP_NS : MIN_STOP_AT_WORK_NS) &&
                self->n_sleeps > before.n_sleeps + has_slept &&
                self->n_disk_faults == before.n_disk_faults;

  FLAME_FOR_EACH_LOOP (target)
    {
      gint64 before_ns = target->checked_cpu_ns;
      gint64 used_ns;

      target->checked_cpu_ns = flame_read_system_clock (flame_target_get_clock (target));
      used_ns = target->checked_cpu_ns - before_ns;

      /* A leak checker stops the process after its exit, which is outside the recording. */
      if (was_stopped && FLAME_LOAD (flame_runtime.storage->header->ended_at) == 0 &&
          before_ns != 0 && used_ns >= 0 &&
          flame_runtime_to_ns (self->at - began_at) - used_ns >= late_ns * 3 / 4)
        add_stop (target, began_at, due_at, self->at, used_ns);
    }
}
