/* The command's side of a session: recording another program, and recovering what one has left. */

#include "libflame/collect/flame-launch.h"

#include <signal.h>

#include "libflame/capture/flame-reaper.h"
#include "libflame/collect/flame-collector.h"
#include "libflame/flame-error.h"

struct _FlameLaunch
{
  FlameSession *session;
  GThread *reaper;
  gboolean records;
  gboolean is_kept;
};

static gpointer
run_reaper (gpointer session)
{
  flame_reaper_run (session);
  return NULL;
}

FlameLaunch *
flame_launch_new (gboolean record, GError **error)
{
  FlameSession *session = flame_session_new (FALSE, error);
  sigset_t all, before;
  FlameLaunch *self;

  if (session == NULL)
    return NULL;

  if (record)
    flame_control_start (session->control);

  self = g_new0 (FlameLaunch, 1);
  self->session = session;
  self->records = record;

  /* The command waits for signals on its main thread, so the reaper must take none. */
  sigfillset (&all);
  pthread_sigmask (SIG_SETMASK, &all, &before);
  self->reaper = g_thread_new ("flame-reaper", run_reaper, session);
  pthread_sigmask (SIG_SETMASK, &before, NULL);
  return self;
}

void
flame_launch_free (FlameLaunch *self)
{
  flame_reaper_interrupt (self->session);
  g_thread_join (self->reaper);
  if (!self->is_kept)
    flame_session_remove (self->session);
  flame_session_free (self->session);
  g_free (self);
}

void
flame_launch_keep (FlameLaunch *self)
{
  self->is_kept = TRUE;
}

GStrv
flame_launch_prepare_environ (FlameLaunch *self, GStrv envp)
{
  envp = g_environ_setenv (envp, "FLAME_PROFILER", self->records ? "record" : "1", TRUE);
  envp = g_environ_unsetenv (envp, "FLAME_PROFILER_OUTPUT");
  return g_environ_setenv (envp, FLAME_SESSION_VARIABLE, self->session->directory, TRUE);
}

void
flame_launch_set_started (FlameLaunch *self, GPid pid)
{
  FLAME_STORE (self->session->control->main_pid, pid);
}

void
flame_launch_set_ended (FlameLaunch *self, int wait_status)
{
  FlameControl *control = self->session->control;

  FLAME_STORE (control->main_status, wait_status);
  FLAME_RELEASE (control->main_ended_at, flame_clock_read (&control->clock));
  flame_control_stop (control);
}

static FlameProfile *
collect (FlameSession *session)
{
  g_autoptr (FlameCollector) collector = flame_collector_new (session);

  return flame_collector_collect (collector, NULL);
}

FlameProfile *
flame_launch_collect (FlameLaunch *self)
{
  return collect (self->session);
}

static gboolean
has_process (const FlameSession *session, GPid wanted)
{
  g_autoptr (GDir) directory = g_dir_open (session->directory, 0, NULL);
  const char *name;
  guint number;
  GPid pid;

  while (directory != NULL && (name = g_dir_read_name (directory)) != NULL)
    if (flame_session_parse_capture_name (name, &number, &pid) && pid == wanted)
      return TRUE;
  return wanted == session->control->owner_pid || wanted == session->control->main_pid;
}

FlameProfile *
flame_recover (GPid pid, GError **error)
{
  g_auto (GStrv) directories = flame_session_list ();
  g_autoptr (GString) others = g_string_new (NULL);
  g_autoptr (FlameSession) newest = NULL;

  for (char **directory = directories; *directory != NULL; directory++)
    {
      g_autoptr (FlameSession) session = flame_session_open (*directory);

      if (session == NULL)
        continue;

      g_string_append_printf (others,
                              others->len > 0 ? ", %d" : "; there is a recording of process %d",
                              session->control->main_pid);
      if ((pid == 0 || has_process (session, pid)) &&
          (newest == NULL || session->control->created_us > newest->control->created_us))
        {
          g_clear_pointer (&newest, flame_session_free);
          newest = g_steal_pointer (&session);
        }
    }

  if (newest != NULL)
    return collect (newest);

  if (pid == 0)
    g_set_error_literal (error, FLAME_ERROR, FLAME_ERROR_IO,
                         "no running or crashed program has stored a recording");
  else
    g_set_error (error, FLAME_ERROR, FLAME_ERROR_IO, "process %d has stored no recording%s", pid,
                 others->str);
  return NULL;
}
