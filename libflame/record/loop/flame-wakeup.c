/* Keeps the default context's wake-up descriptor from harming the program. */

#include "libflame/record/loop/flame-wakeup.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

#include "libflame/record/flame-glib.h"
#include "libflame/record/flame-helper.h"
#include "libflame/record/flame-sandbox.h"

/* Set on the descriptor to know it by. Without O_ASYNC it has no effect. */
#define MARK SIGURG

/* The last that fits into the table with which a process begins. */
#define HIGH_DESCRIPTOR 63

static int wakeup_fd = -1; /* stays so if the program was using the context already */

/* GLib writes to the descriptor without knowing that it was closed. New files get the lowest
 * numbers, so one that is high is very unlikely to have become a file of the program's. The only
 * way to choose it is to hold all lower ones for a moment, which another thread might notice. */
static void
make_context_with_high_descriptor (void)
{
  int held[HIGH_DESCRIPTOR + 1];
  struct rlimit limit;
  int n_held = 0;

  if (!flame_program_has_threads () && getrlimit (RLIMIT_NOFILE, &limit) == 0 &&
      limit.rlim_cur > HIGH_DESCRIPTOR)
    for (int fd = open ("/", O_PATH | O_CLOEXEC); fd >= 0; fd = fcntl (held[0], F_DUPFD_CLOEXEC, 0))
      {
        if (fd >= HIGH_DESCRIPTOR)
          {
            close (fd);
            break;
          }
        held[n_held++] = fd;
      }

  flame_glib_get ()->g_main_context_default ();
  while (n_held > 0)
    close (held[--n_held]);
}

void
flame_wakeup_make (void)
{
  const FlameGlib *glib = flame_glib_get ();
  GPollFD fds[2];
  int timeout_ms;

  /* While another thread held the context, the main one could not run it, and might give up. */
  if (gettid () != getpid () || flame_sandbox_binds_program ())
    return;

  make_context_with_high_descriptor ();
  if (glib->g_main_context_is_owner (NULL) || !glib->g_main_context_acquire (NULL))
    return;

  if (glib->g_main_context_query (glib->g_main_context_default (), G_MAXINT, &timeout_ms, fds,
                                  G_N_ELEMENTS (fds)) == 1 &&
      fcntl (fds[0].fd, F_SETSIG, MARK) == 0)
    g_atomic_int_set (&wakeup_fd, fds[0].fd);
  glib->g_main_context_release (NULL);
}

gboolean
flame_wakeup_is_intact (void)
{
  int fd = g_atomic_int_get (&wakeup_fd);

  return fd < 0 || flame_sandbox_binds_program () || fcntl (fd, F_GETSIG) == MARK;
}

static void
renew (void)
{
  int fd = eventfd (0, EFD_CLOEXEC | EFD_NONBLOCK);

  fcntl (fd, F_SETSIG, MARK);
  if (fd >= 0 && fd != wakeup_fd)
    {
      dup3 (fd, wakeup_fd, O_CLOEXEC);
      close (fd);
    }
}

void
flame_wakeup_mend (void)
{
  if (wakeup_fd >= 0 && !flame_sandbox_binds_program () && fcntl (wakeup_fd, F_GETFD) < 0)
    renew ();
}

void
flame_wakeup_after_fork (void)
{
  if (wakeup_fd >= 0 && !flame_sandbox_binds_program () && flame_wakeup_is_intact ())
    renew ();
}
