/* Keeps track of the process's threads, and gives each a source of samples. */

#include "libflame/record/stacks/flame-sampler.h"

#include <sys/mman.h>
#include <unistd.h>

#include "libflame/base/flame-units.h"
#include "libflame/capture/flame-mapping.h"
#include "libflame/record/flame-helper.h"
#include "libflame/record/flame-sandbox.h"
#include "libflame/record/stacks/flame-thread-files.h"

/* A thread that has not run for this long is dormant. It is looked at only when CPU time is not
 * accounted for, and its buffer may go to another. A loop's thread is never dormant, since it can
 * go from one wait to the next on too little CPU time to be missed. */
#define DORMANT_NS (200 * FLAME_NS_PER_MS)
#define MIN_UNEXPLAINED_NS (200 * FLAME_NS_PER_US)

/* Threads that come later get smaller buffers. Each rank halves the size; rank 0 is for the threads
 * that are followed, and each further rank is given to this many. */
#define THREADS_PER_RANK 6

static struct
{
  FlameTarget *targets;
  guint n_targets; /* that have ever been used */
  gboolean uses_perf;
  gint64 program_cpu_ns;
  gint64 unexplained_ns;
  guint64 dormant_before;
} sampler;

static gint64
read_program_cpu (void)
{
  return flame_read_system_clock (CLOCK_PROCESS_CPUTIME_ID) -
         flame_read_system_clock (CLOCK_THREAD_CPUTIME_ID);
}

void
flame_sampler_init (gboolean may_keep_files)
{
  flame_thread_files_init (may_keep_files);
  sampler.uses_perf = may_keep_files && flame_sandbox_allows_perf ();
  if (sampler.targets == NULL)
    sampler.targets = flame_map_private (FLAME_MAX_THREADS * sizeof (FlameTarget));
}

FlameTarget *
flame_sampler_get_next (FlameTarget *previous)
{
  for (guint i = previous != NULL ? previous - sampler.targets + 1 : 0; i < sampler.n_targets; i++)
    if (sampler.targets[i].recorder != NULL)
      return &sampler.targets[i];
  return NULL;
}

FlameTarget *
flame_sampler_find (GPid tid)
{
  FLAME_FOR_EACH_TARGET (target)
    if (target->tid == tid)
      return target;
  return NULL;
}

static FlameTarget *
add_target (GPid tid, GPid directory)
{
  guint i = 0;

  while (i < sampler.n_targets && sampler.targets[i].recorder != NULL)
    i++;
  if (sampler.targets == NULL || i == FLAME_MAX_THREADS ||
      !flame_target_open (&sampler.targets[i], tid, directory))
    return NULL;

  sampler.n_targets = MAX (sampler.n_targets, i + 1);
  return &sampler.targets[i];
}

static gboolean
is_dormant (const FlameTarget *target)
{
  return target->ran_at < sampler.dormant_before && !target->is_followed;
}

static void
find_source (FlameTarget *target, gboolean is_important)
{
  guint rank = 1;

  FLAME_FOR_EACH_TARGET (other)
    rank += other->has_source;
  rank = is_important ? 0 : 1 + (rank - 1) / THREADS_PER_RANK;

  flame_target_find_source (target, sampler.uses_perf, rank);
  if (target->has_source || !sampler.uses_perf)
    return;

  FLAME_FOR_EACH_TARGET (other)
    if (is_dormant (other))
      flame_target_drop_source (other);
  flame_target_find_source (target, TRUE, rank);
}

FlameTarget *
flame_sampler_follow (GPid tid)
{
  FlameTarget *target = flame_sampler_find (tid);

  if (target == NULL && (target = add_target (tid, flame_thread_files_find (tid))) != NULL)
    find_source (target, TRUE);
  if (target != NULL)
    target->is_followed = TRUE;
  return target;
}

static void
add_if_new (GPid tid, GPid directory)
{
  FlameTarget *target;

  if (flame_sampler_find (tid) == NULL && !flame_helper_has_id (tid) && tid != gettid () &&
      (target = add_target (tid, directory)) != NULL)
    find_source (target, FALSE);
}

static void
look_at (guint64 now, gboolean dormant_ones)
{
  FLAME_FOR_EACH_TARGET (target)
    if (is_dormant (target) == dormant_ones)
      {
        flame_target_look (target, now);
        sampler.unexplained_ns -= target->step_ns;
      }
}

void
flame_sampler_look_closer (guint64 now)
{
  look_at (now, TRUE);
  flame_thread_files_list (add_if_new);
  sampler.unexplained_ns = 0;
}

gint64
flame_sampler_look_at_all (guint64 now, gboolean expects_new)
{
  gint64 before_ns = sampler.program_cpu_ns;

  sampler.dormant_before = now - MIN (now, flame_runtime_to_ticks (DORMANT_NS));
  FLAME_FOR_EACH_TARGET (target)
    target->step_ns = 0;
  look_at (now, FALSE);

  sampler.program_cpu_ns = read_program_cpu ();
  sampler.unexplained_ns += sampler.program_cpu_ns - before_ns;
  if (expects_new || sampler.unexplained_ns > MIN_UNEXPLAINED_NS)
    flame_sampler_look_closer (now);

  return sampler.program_cpu_ns - before_ns;
}

void
flame_sampler_sample_all (gint64 period_ns)
{
  FLAME_FOR_EACH_TARGET (target)
    {
      if (!target->has_source && target->step_ns > 0 && period_ns > 0)
        find_source (target, FALSE);
      flame_target_sample (target, period_ns);
      if (target->has_ended)
        flame_target_close (target);
    }
}

void
flame_sampler_close_all (void)
{
  FLAME_FOR_EACH_TARGET (target)
    flame_target_close (target);
}

/* The child has none of the buffers and timers. */
void
flame_sampler_after_fork (void)
{
  if (sampler.targets != NULL)
    munmap (sampler.targets, FLAME_MAX_THREADS * sizeof (FlameTarget));
  memset (&sampler, 0, sizeof sampler);
  flame_timers_after_fork ();
  flame_sample_log_after_fork ();
}
