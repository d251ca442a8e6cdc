/* Writing to a descriptor from inside the profiled program, which must get no signal for it. */

#include "libflame/base/flame-write.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

static int
write_all (int fd, const char *data, gsize size)
{
  while (size > 0)
    {
      gssize n_written = write (fd, data, size);

      if (n_written >= 0)
        {
          data += n_written;
          size -= n_written;
        }
      else if (errno == EAGAIN)
        poll (&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1);
      else if (errno != EINTR)
        return errno;
    }

  return 0;
}

int
flame_write_all (int fd, gconstpointer data, gsize size)
{
  static const struct timespec no_wait;
  sigset_t ours, before, pending;
  int failure;

  sigemptyset (&ours);
  sigaddset (&ours, SIGPIPE);
  sigaddset (&ours, SIGXFSZ);
  pthread_sigmask (SIG_BLOCK, &ours, &before);
  sigpending (&pending);

  failure = write_all (fd, data, size);

  /* A signal that was pending before is the application's, and stays. */
  if (failure == EPIPE || failure == EFBIG)
    {
      int raised = failure == EPIPE ? SIGPIPE : SIGXFSZ;

      sigemptyset (&ours);
      sigaddset (&ours, raised);
      if (!sigismember (&pending, raised))
        sigtimedwait (&ours, NULL, &no_wait);
    }

  pthread_sigmask (SIG_SETMASK, &before, NULL);
  return failure;
}
