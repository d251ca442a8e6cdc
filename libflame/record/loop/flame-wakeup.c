/* Keeps the default context's wake-up descriptor from harming the program. */

#include "libflame/record/loop/flame-wakeup.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* Set on the descriptor to know it by. Without O_ASYNC it has no effect. */
#define MARK SIGURG

static int wakeup_fd = -1; /* stays so if the program was using the context already */

void
flame_wakeup_find (void)
{
  GPollFD fds[2];
  int timeout_ms;

  if (g_main_context_is_owner (NULL) || !g_main_context_acquire (NULL))
    return;

  if (g_main_context_query (g_main_context_default (), G_MAXINT, &timeout_ms, fds,
                            G_N_ELEMENTS (fds)) == 1 &&
      fcntl (fds[0].fd, F_SETSIG, MARK) == 0)
    g_atomic_int_set (&wakeup_fd, fds[0].fd);
  g_main_context_release (NULL);
}

gboolean
flame_wakeup_is_intact (void)
{
  int fd = g_atomic_int_get (&wakeup_fd);

  return fd < 0 || fcntl (fd, F_GETSIG) == MARK;
}

void
flame_wakeup_after_fork (void)
{
  int fd =
      wakeup_fd >= 0 && flame_wakeup_is_intact () ? eventfd (0, EFD_CLOEXEC | EFD_NONBLOCK) : -1;

  if (fd < 0)
    return;

  fcntl (fd, F_SETSIG, MARK);
  dup3 (fd, wakeup_fd, O_CLOEXEC);
  close (fd);
}
