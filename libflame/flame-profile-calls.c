/* The public functions that make, load and save profiles. The tools do their work. */

#include "libflame/flame-profile-calls.h"

#include "libflame/base/flame-errno.h"
#include "libflame/flame-recording.h"
#include "libflame/flame-tools.h"
#include "libflame/record/loop/flame-loop.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* ThreadSanitizer cannot see a GMutex */
static gpointer collector;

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
  const FlameTools *tools = flame_tools_get ();
  const FlameStorage *storage;
  FlameProfile *profile;

  if (!flame_is_enabled ())
    return tools->collect (NULL, NULL, NULL);

  flame_loop_notice_return ();
  storage = flame_runtime_ensure_storage ();

  pthread_mutex_lock (&lock);
  profile = tools->collect (&collector, flame_runtime.session,
                            storage != NULL ? &(FlameOwnCapture){ storage->header, storage->number }
                                            : NULL);
  pthread_mutex_unlock (&lock);
  return profile;
}

/* Another thread may have been in the middle of using it, so it is set aside and not freed. */
void
flame_collect_after_fork (void)
{
  static gpointer inherited __attribute__ ((used, unused));

  inherited = g_steal_pointer (&collector);
  pthread_mutex_init (&lock, NULL);
}

/**
 * flame_profile_load:
 * @path: (type filename): the file to read
 * @error: return location for an error in the %FLAME_ERROR domain
 *
 * Reads a profile: a `.flame` file, Big Flame Graph JSON, Trace Event JSON, a speedscope file,
 * folded stacks, a Sysprof capture, a pprof profile, the text of `perf script`, or a `.cpuprofile`.
 * The format is recognised by the content, which may be gzipped.
 *
 * Lines or events that make no sense in an otherwise good file are skipped, with a warning on
 * standard error. This works on any thread, whether or not the profiler is on.
 *
 * Returns: (transfer full): the profile, or %NULL with @error set
 */
FlameProfile *
flame_profile_load (const char *path, GError **error)
{
  g_return_val_if_fail (path != NULL, NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  return flame_tools_get ()->load (path, error);
}

/**
 * flame_profile_save:
 * @self: a profile
 * @path: (type filename): the file to write
 * @error: return location for an error in the %FLAME_ERROR domain
 *
 * Writes a profile in the format that the end of @path implies: `.flame`, which loses nothing,
 * `.bfg.json` or `.json`, `.trace.json`, `.speedscope.json`, `.folded`, `.callgrind`, `.prof`,
 * `.dot`, `.png`, `.html`, `.svg`, `.syscap`, `.pb.gz`, `.pprof`, `.txt` or `.log`.
 *
 * The file appears whole or not at all: after a failure, one that was there before is as it was.
 * This works on any thread.
 *
 * Returns: %TRUE if the file was written, or %FALSE with @error set
 */
gboolean
flame_profile_save (FlameProfile *self, const char *path, GError **error)
{
  g_return_val_if_fail (path != NULL, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  return flame_tools_get ()->save (self, path, error);
}
