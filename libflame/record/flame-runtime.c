/* Joins or makes the session, and makes the storage when the process first records. */

#include "libflame/record/flame-runtime.h"

#include <stdlib.h>
#include <unistd.h>

#include "libflame/base/flame-message.h"
#include "libflame/base/flame-units.h"
#include "libflame/capture/flame-reaper.h"
#include "libflame/flame-macros.h"
#include "libflame/flame-tools.h"
#include "libflame/record/flame-helper.h"
#include "libflame/record/scopes/flame-catalog.h"

static const FlameState state_off = 0;
static const FlameState state_unhooked = G_MAXUINT64;

static pthread_mutex_t storage_lock = PTHREAD_MUTEX_INITIALIZER;
static gboolean storage_has_failed;
static gboolean has_threads_at_fork;

int flame_macro_enabled;
FlameRuntime flame_runtime = { .gate = &state_off };

static FlameSession *
make_session (const FlameSettings *settings, gboolean is_first)
{
  const FlameTools *tools = flame_tools_get ();
  FlameSession *session =
      tools->make_session != NULL ? tools->make_session (settings->scripted_clock, is_first) : NULL;

  /* Even with nothing to join, a child must know that it is not the first. */
  setenv (FLAME_SESSION_VARIABLE,
          session != NULL && session->directory != NULL ? session->directory : "none", TRUE);
  if (session != NULL && settings->record_from_launch)
    flame_control_start (session->control);
  return session;
}

gboolean
flame_runtime_start (const FlameSettings *settings, gboolean may_be_owner)
{
  const char *directory = secure_getenv (FLAME_SESSION_VARIABLE);
  gboolean is_first = directory == NULL || *directory == '\0';
  FlameSession *session = is_first ? NULL : flame_session_open (directory);

  if (!is_first && !may_be_owner &&
      (session == NULL || session->control->owner_pid == getpid () ||
       (session->control->is_launched && settings->output_path != NULL)))
    {
      g_clear_pointer (&session, flame_session_free);
      return FALSE;
    }

  /* `record` takes FLAME_PROFILER_OUTPUT away, so the program itself has set it for this child,
   * which would be the first of a recording if the program ran alone. */
  if (session != NULL && session->control->is_launched && settings->output_path != NULL)
    {
      FLAME_FETCH_ADD (session->control->n_left_out, 1);
      g_clear_pointer (&session, flame_session_free);
      is_first = TRUE;
    }

  /* The owner stays the first process when it executes another program. */
  if (session != NULL)
    is_first = session->control->owner_pid == getpid ();
  else
    session = make_session (settings, is_first);
  if (session == NULL)
    return FALSE;

  flame_runtime.settings = *settings;
  flame_runtime.session = session;
  flame_runtime.control = session->control;
  flame_runtime.owns_session = session->control->owner_pid == getpid ();
  flame_runtime.stall = flame_runtime_to_ticks (settings->stall_ns);
  flame_runtime.min_jump = flame_runtime_to_ticks (FLAME_CLOCK_MIN_JUMP_NS);
  flame_runtime.launch_state = flame_runtime_get_state ();

  /* The process has been busy since its launch, mostly with loading its libraries. */
  flame_runtime.launched_at = flame_runtime_now ();
  if (!settings->scripted_clock)
    flame_runtime.launched_at -=
        flame_runtime_to_ticks (flame_read_system_clock (CLOCK_THREAD_CPUTIME_ID));

  flame_runtime.gate = &state_unhooked;
  flame_macro_enabled = TRUE;
  return is_first;
}

static void
make_storage (void)
{
  FlameStorage *storage =
      flame_storage_new (flame_runtime.session, &flame_runtime.settings, flame_runtime.was_forked);

  if (storage != NULL && flame_path_index_init (&flame_runtime.path_index, storage) &&
      flame_catalog_attach (storage))
    {
      FLAME_RELEASE (flame_runtime.storage, storage);
      return;
    }

  flame_message ("no memory for a recording; try a smaller FLAME_PROFILER_BUFFER");
  g_clear_pointer (&storage, flame_storage_free);
  storage_has_failed = TRUE;
}

FlameStorage *
flame_runtime_ensure_storage (void)
{
  if (FLAME_ACQUIRE (flame_runtime.storage) == NULL)
    {
      pthread_mutex_lock (&storage_lock);
      if (flame_runtime.storage == NULL && !storage_has_failed)
        make_storage ();
      pthread_mutex_unlock (&storage_lock);
    }
  return FLAME_ACQUIRE (flame_runtime.storage);
}

/* It needs descriptors of its own, or the program could close the one that it waits on. */
static gpointer
run_reaper (gpointer session)
{
  if (flame_helper_isolate ("flame-reaper"))
    flame_reaper_run (session);
  return NULL;
}

void
flame_runtime_start_reaper (void)
{
  if (flame_runtime.session->directory != NULL &&
      flame_runtime.settings.sampling != FLAME_SAMPLING_OFF)
    flame_helper_start (FLAME_HELPER_REAPER, run_reaper, (GDestroyNotify) flame_reaper_interrupt,
                        flame_runtime.session);
}

void
flame_runtime_before_fork (void)
{
  pthread_mutex_lock (&storage_lock);
  flame_catalog_lock ();
  has_threads_at_fork = flame_program_has_threads ();
}

void
flame_runtime_after_fork (gboolean in_child)
{
  if (in_child)
    {
      flame_runtime.owns_session = FALSE;
      flame_runtime.noticed_state = 0;
      flame_runtime.was_forked = TRUE;
      flame_runtime.was_forked_from_threads = has_threads_at_fork;
      g_clear_pointer (&flame_runtime.storage, flame_storage_free);
      flame_path_index_clear (&flame_runtime.path_index);
    }

  flame_catalog_unlock ();
  pthread_mutex_unlock (&storage_lock);
}
