/* The profile of the session that this process is in. */

#include "libflame/collect/flame-collect.h"

#include "libflame/collect/flame-collector.h"
#include "libflame/flame-recording.h"
#include "libflame/model/flame-builder.h"
#include "libflame/record/flame-errno.h"
#include "libflame/record/flame-loop.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* ThreadSanitizer cannot see a GMutex */
static FlameCollector *collector;

/**
 * flame_collect:
 *
 * Makes a profile of what has been recorded so far, by this process and its workers.
 *
 * Any thread may call it, also while recording; scopes that are open then end at the present. It
 * costs in proportion to what is new since the last call, and holds up no thread that records.
 *
 * Returns: (transfer full): the profile, which is empty if the profiler is off
 */
FlameProfile *
flame_collect (void)
{
  FLAME_KEEP_ERRNO ();
  FlameProfile *profile;

  if (!flame_is_enabled ())
    {
      g_autoptr (FlameBuilder) builder = flame_builder_new ();

      return flame_builder_build (builder);
    }

  flame_loop_notice_return ();

  pthread_mutex_lock (&lock);
  if (collector == NULL)
    collector = flame_collector_new (flame_runtime.session);
  profile = flame_collector_collect (collector, flame_runtime_ensure_storage ());
  pthread_mutex_unlock (&lock);
  return profile;
}

/* Another thread may have been in the middle of using it, so it is set aside and not freed. */
void
flame_collect_after_fork (void)
{
  static FlameCollector *inherited __attribute__ ((used, unused));

  inherited = g_steal_pointer (&collector);
  pthread_mutex_init (&lock, NULL);
}
