/* Wires the parts together at launch, at a fork and at exit. */

#include "libflame/flame-lifecycle.h"

#include <dlfcn.h>
#include <unistd.h>

#include "libflame/base/flame-errno.h"
#include "libflame/base/flame-message.h"
#include "libflame/flame-profile-calls.h"
#include "libflame/flame-recording.h"
#include "libflame/flame-tools.h"
#include "libflame/record/flame-helper.h"
#include "libflame/record/flame-modules.h"
#include "libflame/record/flame-sandbox.h"
#include "libflame/record/loop/flame-loop.h"
#include "libflame/record/loop/flame-periods.h"
#include "libflame/record/loop/flame-requests.h"
#include "libflame/record/loop/flame-startup.h"
#include "libflame/record/loop/flame-wakeup.h"
#include "libflame/record/loop/flame-watcher.h"
#include "libflame/record/scopes/flame-threads.h"
#include "libflame/record/stacks/flame-unwinder.h"

/* This project's own programs define it, so that they are not recorded along with the user's. */
extern const int flame_exempt_program __attribute__ ((weak, visibility ("default")));

static GPid started_pid; /* differs in a child that was made without fork()'s handlers */
static char *output_path;

static void
before_fork (void)
{
  flame_modules_before_fork ();
  flame_runtime_before_fork ();
}

static void
after_fork_in_parent (void)
{
  flame_runtime_after_fork (FALSE);
  flame_modules_after_fork (FALSE);
}

/* The child begins with nothing, and makes its own storage if it ever records. */
static void
after_fork_in_child (void)
{
  FLAME_KEEP_ERRNO ();

  started_pid = getpid ();
  flame_runtime_after_fork (TRUE);
  flame_modules_after_fork (TRUE);
  flame_helpers_after_fork ();
  flame_threads_after_fork ();
  flame_periods_after_fork ();
  flame_startup_after_fork ();
  flame_watcher_reset ();
  flame_wakeup_after_fork ();
  flame_requests_after_fork ();
  flame_collect_after_fork ();
}

/* A name that implies no format is better reported now than after the run. */
static char *
choose_output_path (const char *wanted)
{
  g_autoptr (GError) error = NULL;

  if (flame_tools_get ()->can_save == NULL)
    return NULL;
  if (flame_tools_get ()->can_save (wanted, &error))
    return g_strdup (wanted);

  flame_message ("FLAME_PROFILER_OUTPUT: %s; writing %s.flame", error->message, wanted);
  return g_strconcat (wanted, ".flame", NULL);
}

/* A program that links the probe may come to need the tools when it is in a sandbox, where they
 * cannot be loaded. One that has the probe only through the preload module never needs them. */
static gboolean
is_linked (void)
{
  gboolean is_found = dlsym (dlopen (NULL, RTLD_LAZY), "flame_collect") != NULL;

  dlerror ();
  return is_found;
}

void
flame_lifecycle_start (const FlameSettings *settings)
{
  gboolean is_first = flame_runtime_start (settings);

  if (flame_runtime.control == NULL)
    return;

  started_pid = getpid ();
  if (is_first || is_linked ())
    flame_tools_get ();
  if (is_first && settings->output_path != NULL)
    output_path = choose_output_path (settings->output_path);

  flame_threads_init ();
  flame_helpers_init ();
  flame_sandbox_init ();
  flame_unwinder_init ();
  flame_watcher_reset ();
  pthread_atfork (before_fork, after_fork_in_parent, after_fork_in_child);
  flame_loop_start_sampling ();
}

/* The priority matters only where the library is linked in statically, as in tests. */
__attribute__ ((constructor (101))) static void
at_launch (void)
{
  FLAME_KEEP_ERRNO ();
  FlameSettings settings;

  if (&flame_exempt_program == NULL && flame_settings_read (&settings))
    flame_lifecycle_start (&settings);
}

static gboolean
write_output (void)
{
  static FlameProfile *volatile profile; /* the probe has no GObject to free it with */
  g_autoptr (GError) error = NULL;

  profile = flame_collect ();
  if (flame_profile_save (profile, output_path, &error))
    return TRUE;

  if (flame_runtime.storage != NULL && flame_runtime.storage->number != 0)
    flame_message ("%s; the recording is kept: flame-profiler recover %d -o FILE", error->message,
                   getpid ());
  else
    flame_message ("%s", error->message);
  return FALSE;
}

/* Runs after the program's own destructors and atexit() handlers, which may still have scopes.
 * Nothing is freed: other threads may be recording until the very end. */
__attribute__ ((destructor (101))) static void
at_exit (void)
{
  FlameStorage *storage = FLAME_ACQUIRE (flame_runtime.storage);

  if (flame_runtime.control == NULL || started_pid != getpid ())
    return;

  flame_periods_finish (g_main_depth () == 0);
  flame_watcher_settle ();
  if (storage != NULL)
    {
      FLAME_STORE (storage->header->fate, FLAME_FATE_EXITED);
      FLAME_RELEASE (storage->header->ended_at, flame_runtime_now ());
    }

  if (!flame_runtime.owns_session)
    return;

  flame_control_stop (flame_runtime.control);
  if (output_path == NULL || write_output ())
    flame_session_remove (flame_runtime.session);
}
