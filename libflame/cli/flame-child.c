/* Starts the profiled program, passes signals on to it, and waits for its end. */

#include "libflame/cli/flame-child.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "libflame/base/flame-units.h"
#include "libflame/cli/flame-preloading.h"
#include "libflame/cli/flame-terminal.h"

#define POLL_INTERVAL_US 50000

/* So many rounds of waiting go by without a word. */
#define N_SILENT_ROUNDS 20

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
  gboolean is_told_to_end;
} Signals;

typedef struct
{
  FlameLaunch *launch;
  FlameWindow *window; /* may be NULL */
  gint64 due_us;       /* when it opens or closes next; G_MAXINT64 for never */
} Schedule;

char *flame_child_sampling;

/* Starts or stops the recording if that is due. */
static void
keep_schedule (Schedule *self)
{
  FlameWindow *window = self->window;

  if (window == NULL || g_get_monotonic_time () < self->due_us)
    return;

  self->due_us = G_MAXINT64;
  if (window->has_begun)
    {
      flame_launch_stop (self->launch);
      window->is_over = TRUE;
      window->on_over (window->user_data);
      return;
    }

  flame_launch_start (self->launch);
  window->has_begun = TRUE;
  if (window->duration_ns > 0)
    self->due_us = g_get_monotonic_time () + window->duration_ns / FLAME_NS_PER_US;
}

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

/* Gives FALSE if none came in time. */
static gboolean
take_signal (Signals *self, siginfo_t *info, gint64 until_us)
{
  gint64 left_us = MAX (0, until_us - g_get_monotonic_time ());
  struct timespec timeout = { left_us / G_USEC_PER_SEC,
                              left_us % G_USEC_PER_SEC * FLAME_NS_PER_US };
  int number = sigtimedwait (&self->watched, info, until_us < G_MAXINT64 ? &timeout : NULL);

  self->is_told_to_end |=
      number == SIGHUP || number == SIGINT || number == SIGQUIT || number == SIGTERM;
  return number > 0;
}

static int
wait_for (GPid child, Signals *signals, Schedule *schedule)
{
  int wait_status = 0;
  siginfo_t info;
  GPid ended;

  while ((ended = waitpid (-1, &wait_status, WNOHANG)) != child && ended >= 0)
    {
      keep_schedule (schedule);
      if (ended == 0 && take_signal (signals, &info, schedule->due_us) &&
          should_pass_on (&info, child))
        kill (child, info.si_signo);
    }

  return wait_status;
}

static gboolean
has_children (void)
{
  GPid ended;

  while ((ended = waitpid (-1, NULL, WNOHANG)) > 0)
    ;
  return ended == 0;
}

static void
wait_for_the_rest (Schedule *schedule, const char *program, Signals *signals)
{
  for (int round = 1; has_children (); round++)
    {
      if (signals->is_told_to_end || schedule->window->is_over ||
          !flame_launch_may_go_on (schedule->launch))
        {
          flame_terminal_say ("Processes that “%s” started run on unrecorded", program);
          return;
        }

      if (round == N_SILENT_ROUNDS)
        flame_terminal_say (
            "“%s” has ended, and what it started is still being recorded; Ctrl+C stops that",
            program);
      take_signal (signals, NULL,
                   MIN (g_get_monotonic_time () + POLL_INTERVAL_US, schedule->due_us));
      keep_schedule (schedule);
    }
}

gboolean
flame_child_check_sampling (GError **error)
{
  return flame_child_sampling == NULL ||
         flame_parse_sampling (flame_child_sampling, &(gint64){ 0 }, error);
}

int
flame_child_run (FlameLaunch *launch,
                 char **command,
                 GStrv environment,
                 FlameWindow *window,
                 GError **error)
{
  const GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                            G_SPAWN_CHILD_INHERITS_STDIN | G_SPAWN_LEAVE_DESCRIPTORS_OPEN;
  g_autoptr (FlamePreloading) preloading = flame_preloading_new ();
  g_auto (GStrv) envp = flame_launch_prepare_environ (
      launch, preloading != NULL ? flame_preloading_prepare_environ (preloading, environment)
                                 : environment);
  GError *failure = NULL;
  Schedule schedule = { launch, window, G_MAXINT64 };
  Signals signals = { 0 };
  int wait_status;
  GPid child;

  if (flame_child_sampling != NULL)
    envp = g_environ_setenv (envp, "FLAME_PROFILER_SAMPLING", flame_child_sampling, TRUE);

  /* What the command leaves running becomes our child, so that we know of it. */
  prctl (PR_SET_CHILD_SUBREAPER, (long) (window != NULL));
  take_signals (&signals);
  if (window != NULL)
    schedule.due_us = g_get_monotonic_time () + window->delay_ns / FLAME_NS_PER_US;
  keep_schedule (&schedule);

  if (!g_spawn_async (NULL, command, envp, flags, restore_signals, &signals, &child, &failure))
    {
      gboolean is_missing = g_error_matches (failure, G_SPAWN_ERROR, G_SPAWN_ERROR_NOENT);

      g_propagate_error (error, failure);
      return is_missing ? STATUS_NOT_FOUND : STATUS_CANNOT_EXECUTE;
    }

  flame_launch_set_started (launch, child);
  wait_status = wait_for (child, &signals, &schedule);
  flame_launch_set_ended (launch, wait_status);
  if (window != NULL && !WIFSIGNALED (wait_status))
    wait_for_the_rest (&schedule, command[0], &signals);
  flame_launch_stop (launch);

  return WIFSIGNALED (wait_status) ? STATUS_SIGNAL_BASE + WTERMSIG (wait_status)
                                   : WEXITSTATUS (wait_status);
}
