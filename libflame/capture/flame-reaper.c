/* Dates the deaths of the processes of a session. */

#include "libflame/capture/flame-reaper.h"

#include <fcntl.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "libflame/capture/flame-capture.h"
#include "libflame/capture/flame-proc.h"

/* /proc tells this only until the parent has waited for the process. If the process is not exiting,
 * it has closed its capture by executing another program. */
static FlameFate
find_fate (GPid pid)
{
  FlameProcStatus status;

  if (!flame_proc_read_status (pid, &status))
    return FLAME_FATE_UNKNOWN;
  if (status.is_exiting && WIFSIGNALED (status.wait_status))
    return FLAME_FATE_KILLED + WTERMSIG (status.wait_status);
  return FLAME_FATE_EXITED;
}

gboolean
flame_capture_lacks_end (int fd)
{
  guint64 ended_at = 0;

  return pread (fd, &ended_at, sizeof ended_at, offsetof (FlameStoredHeader, ended_at)) > 0 &&
         ended_at == 0;
}

/* Only its own process has a capture open for writing, through its mapping. */
static void
capture_closed (FlameSession *session, const char *name)
{
  char path[PATH_MAX];
  guint64 end[] = { FLAME_FATE_UNKNOWN, flame_clock_read (&session->control->clock) };
  gboolean lacks_end;
  guint number;
  GPid pid;
  int fd;

  if (!flame_session_parse_capture_name (name, &number, &pid))
    return;

  flame_session_name_capture (session, number, pid, path);

  /* Our own write closes the file as well, and brings us here once more. */
  end[0] = find_fate (pid);
  fd = open (path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
  lacks_end = flame_capture_lacks_end (fd);
  close (fd);
  if (!lacks_end || (fd = open (path, O_WRONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC)) < 0)
    return;

  G_STATIC_ASSERT (offsetof (FlameStoredHeader, ended_at) ==
                   offsetof (FlameStoredHeader, fate) + sizeof end[0]);
  TEMP_FAILURE_RETRY (pwrite (fd, end, sizeof end, offsetof (FlameStoredHeader, fate)));
  close (fd);
}

/* Gives FALSE once the directory has gone. */
static gboolean
handle_events (FlameSession *session, int fd)
{
  static char events[4096] __attribute__ ((aligned (8)));
  gssize size = TEMP_FAILURE_RETRY (read (fd, events, sizeof events));

  for (gssize offset = 0; offset < size;)
    {
      const struct inotify_event *event = (gconstpointer) (events + offset);

      if (event->mask & IN_DELETE && strcmp (event->name, FLAME_CONTROL_NAME) == 0)
        return FALSE;
      if (event->mask & IN_CLOSE_WRITE)
        capture_closed (session, event->name);
      offset += sizeof *event + event->len;
    }
  return size > 0;
}

void
flame_reaper_run (FlameSession *session)
{
  int fd = inotify_init1 (IN_CLOEXEC);

  if (inotify_add_watch (fd, session->directory, IN_CLOSE_WRITE | IN_DELETE | IN_ATTRIB) >= 0)
    {
      FLAME_STORE (session->control->reaper_pid, getpid ());
      while (!FLAME_ACQUIRE (session->stops_reaper) && handle_events (session, fd))
        ;
      FLAME_STORE (session->control->reaper_pid, 0);
    }

  FLAME_STORE (session->stops_reaper, FALSE);
  close (fd);
}

/* Touching the directory wakes the reaper, whatever descriptors its thread has. */
void
flame_reaper_interrupt (FlameSession *session)
{
  FLAME_RELEASE (session->stops_reaper, TRUE);
  utimensat (AT_FDCWD, session->directory, NULL, 0);
}
