/* Starts the profiled program, passes signals on to it, and waits for its end. */

#include "libflame/cli/flame-child.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "libflame/cli/flame-preloading.h"

enum
{
  STATUS_CANNOT_EXECUTE = 126,
  STATUS_NOT_FOUND = 127,
  STATUS_SIGNAL_BASE = 128,
};

/* SIGCHLD is waited for, and the rest are passed on. SIGPIPE is here for g_spawn(), which resets
 * it, and so that a closed standard error cannot keep the profile from being saved. */
static const int watched_signals[] = {
  SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGPIPE,
};

typedef struct
{
  sigset_t watched;
  sigset_t mask_before;
  struct sigaction actions_before[G_N_ELEMENTS (watched_signals)];
} Signals;

static void
take_signals (Signals *self)
{
  sigemptyset (&self->watched);
  for (gsize i = 0; i < G_N_ELEMENTS (watched_signals); i++)
    {
      sigaddset (&self->watched, watched_signals[i]);
      sigaction (watched_signals[i], NULL, &self->actions_before[i]);
    }
  sigprocmask (SIG_BLOCK, &self->watched, &self->mask_before);

  /* If SIGCHLD were ignored, the child's status would be thrown away. */
  signal (SIGCHLD, SIG_DFL);
}

/* In the child, just before exec(). */
static void
restore_signals (gpointer user_data)
{
  const Signals *self = user_data;

  for (gsize i = 0; i < G_N_ELEMENTS (watched_signals); i++)
    sigaction (watched_signals[i], &self->actions_before[i], NULL);
  sigprocmask (SIG_SETMASK, &self->mask_before, NULL);
}

/* A terminal sends the signals of its keys to the whole process group, but a hang-up to the
 * session's leader alone. A signal that the child itself sent is not passed back to it. */
static gboolean
should_pass_on (const siginfo_t *info, GPid child)
{
  if (info->si_code != SI_KERNEL)
    return info->si_signo != SIGCHLD && info->si_pid != child && info->si_pid != getpid ();

  return getpgid (child) != getpgrp () || info->si_signo == SIGALRM ||
         (info->si_signo == SIGHUP && getsid (0) == getpid ());
}

static int
wait_for (GPid child, const Signals *signals)
{
  int wait_status = 0;
  siginfo_t info;

  while (waitpid (child, &wait_status, WNOHANG) == 0)
    if (sigwaitinfo (&signals->watched, &info) > 0 && should_pass_on (&info, child))
      kill (child, info.si_signo);
  return wait_status;
}

int
flame_child_run (FlameLaunch *launch, char **command, GStrv environment, GError **error)
{
  const GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                            G_SPAWN_CHILD_INHERITS_STDIN | G_SPAWN_LEAVE_DESCRIPTORS_OPEN;
  g_autoptr (FlamePreloading) preloading = flame_preloading_new ();
  g_auto (GStrv) envp = flame_launch_prepare_environ (
      launch, preloading != NULL ? flame_preloading_prepare_environ (preloading, environment)
                                 : environment);
  GError *failure = NULL;
  Signals signals;
  int wait_status;
  GPid child;

  take_signals (&signals);
  if (!g_spawn_async (NULL, command, envp, flags, restore_signals, &signals, &child, &failure))
    {
      gboolean is_missing = g_error_matches (failure, G_SPAWN_ERROR, G_SPAWN_ERROR_NOENT);

      g_propagate_error (error, failure);
      return is_missing ? STATUS_NOT_FOUND : STATUS_CANNOT_EXECUTE;
    }

  flame_launch_set_started (launch, child);
  wait_status = wait_for (child, &signals);
  flame_launch_set_ended (launch, wait_status);

  return WIFSIGNALED (wait_status) ? STATUS_SIGNAL_BASE + WTERMSIG (wait_status)
                                   : WEXITSTATUS (wait_status);
}
