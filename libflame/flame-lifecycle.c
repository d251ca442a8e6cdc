/* Wires the parts together at launch, at a fork and at exit. */

#include "libflame/flame-lifecycle.h"

#include <dlfcn.h>
#include <unistd.h>

#include "libflame/base/flame-errno.h"
#include "libflame/base/flame-message.h"
#include "libflame/flame-profile-calls.h"
#include "libflame/flame-recording.h"
#include "libflame/flame-tools.h"
#include "libflame/record/flame-glib.h"
#include "libflame/record/flame-helper.h"
#include "libflame/record/flame-hooks.h"
#include "libflame/record/flame-modules.h"
#include "libflame/record/flame-sandbox.h"
#include "libflame/record/flame-signal-stack.h"
#include "libflame/record/loop/flame-contexts.h"
#include "libflame/record/loop/flame-loop.h"
#include "libflame/record/loop/flame-periods.h"
#include "libflame/record/loop/flame-places.h"
#include "libflame/record/loop/flame-requests.h"
#include "libflame/record/loop/flame-startup.h"
#include "libflame/record/loop/flame-wakeup.h"
#include "libflame/record/loop/flame-watcher.h"
#include "libflame/record/scopes/flame-threads.h"
#include "libflame/record/stacks/flame-loop-functions.h"

/* This project's own programs define it, so that they are not recorded along with the user's. */
extern const int flame_exempt_program __attribute__ ((weak, visibility ("default")));

static GPid started_pid; /* differs in a child that was made without fork()'s handlers */
static char *output_path;

static void
before_fork (void)
{
  flame_helpers_before_fork ();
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
  flame_startup_after_fork ();
  flame_places_init ();
  flame_watcher_reset ();
  flame_wakeup_after_fork ();
  flame_requests_after_fork ();
  flame_collect_after_fork ();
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

/* Whether this is what `record` was told to run. It may not have stored our pid yet. */
static gboolean
is_command (void)
{
  GPid main_pid = FLAME_LOAD (flame_runtime.control->main_pid);

  return main_pid == getpid () ||
         (main_pid == flame_runtime.control->owner_pid && main_pid == getppid ());
}

static void
sample_once_busy (void)
{
  if (flame_runtime_get_sample_rate () > 0)
    {
      flame_signal_stack_install ();
      flame_watcher_start ();
    }
}

void
flame_lifecycle_start (const FlameSettings *settings)
{
  gboolean is_first = flame_runtime_start (settings, flame_glib_find () != NULL || is_linked ());

  if (flame_runtime.control == NULL)
    return;

  started_pid = getpid ();
  if (flame_runtime.owns_session || is_linked ())
    {
      flame_tools_get ();
      flame_glib_find ();
    }
  if (is_first && settings->output_path != NULL && flame_tools_get ()->choose_output != NULL)
    output_path = flame_tools_get ()->choose_output (settings->output_path);

  flame_threads_init ();
  flame_helpers_init ();
  flame_sandbox_init ();
  flame_places_init ();
  flame_loop_functions_find ();
  flame_watcher_reset ();
  pthread_atfork (before_fork, after_fork_in_parent, after_fork_in_child);

  if (flame_glib_get () != NULL ||
      (flame_state_is_recording (flame_runtime.launch_state) && is_command ()))
    flame_loop_start_sampling ();
  else
    sample_once_busy ();
}

/* A child that was forked from threads may do nothing but execute another program. */
void
flame_hooks_notice_fork (void)
{
  if (flame_runtime.control != NULL && !flame_runtime.was_forked_from_threads)
    sample_once_busy ();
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

void
flame_hooks_greet (void)
{
  FlameStorage *storage = FLAME_ACQUIRE (flame_runtime.storage);

  flame_runtime.has_preload = TRUE;
  if (flame_glib_get () != NULL || flame_glib_find () == NULL)
    return;

  if (flame_runtime.control == NULL)
    {
      at_launch ();
      return;
    }

  if (storage != NULL)
    FLAME_STORE (storage->header->has_glib, TRUE);
  flame_loop_functions_find ();
  flame_loop_start_sampling ();
}

static gboolean
write_output (void)
{
  static FlameProfile *volatile profile; /* the probe has nothing to free these with */
  static GError *error;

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

  if (storage != NULL)
    {
      flame_places_finish ();
      flame_periods_finish (!flame_contexts_are_dispatching ());
      flame_watcher_settle ();
      FLAME_STORE (storage->header->fate, FLAME_FATE_EXITED);
      FLAME_RELEASE (storage->header->ended_at, flame_runtime_now ());
    }

  if (!flame_runtime.owns_session)
    return;

  flame_control_stop (flame_runtime.control);
  if ((output_path == NULL || write_output ()) && flame_tools_get ()->remove_session != NULL)
    flame_tools_get ()->remove_session (flame_runtime.session);
}
