#include "libflame/record/flame-reaper.h"

#include <fcntl.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "libflame/record/flame-helper.h"
#include "libflame/record/flame-layout.h"
#include "libflame/record/flame-proc.h"

static GPid watching_pid;

/* Known only until the parent has waited for it. One that is not exiting has executed a program. */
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

static gboolean
has_end (const char *path)
{
  int fd = open (path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW);
  guint64 ended_at = 0;
  gboolean is_unset =
      pread (fd, &ended_at, sizeof ended_at, offsetof (FlameStoredHeader, ended_at)) > 0 &&
      ended_at == 0;

  close (fd);
  return !is_unset;
}

/* Only its own process has a storage file open for writing, through its mapping. */
static void
storage_closed (FlameSession *session, const char *name)
{
  g_autofree char *path = g_build_filename (session->directory, name, NULL);
  guint64 end[] = { FLAME_FATE_UNKNOWN, flame_clock_read (&session->control->clock) };
  guint number;
  GPid pid;
  int fd;

  if (!flame_session_parse_storage_name (name, &number, &pid))
    return;

  /* Writing the end brings us here once more. */
  end[0] = find_fate (pid);
  if (has_end (path) || (fd = open (path, O_WRONLY | O_NONBLOCK | O_NOFOLLOW)) < 0)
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

      if (event->mask & IN_DELETE && g_str_equal (event->name, FLAME_CONTROL_NAME))
        return FALSE;
      if (event->mask & IN_CLOSE_WRITE)
        storage_closed (session, event->name);
      offset += sizeof *event + event->len;
    }
  return size > 0;
}

static gpointer
run (gpointer data)
{
  FlameSession *session = data;
  int fd;

  /* Its descriptor goes with its table when it ends. */
  if (!flame_helper_isolate ("flame-reaper") || (fd = inotify_init ()) < 0 ||
      inotify_add_watch (fd, session->directory, IN_CLOSE_WRITE | IN_DELETE | IN_ATTRIB) < 0)
    return NULL;

  FLAME_STORE (watching_pid, getpid ());
  while (!flame_helper_should_stop () && handle_events (session, fd))
    ;
  FLAME_STORE (watching_pid, 0);
  return NULL;
}

static void
interrupt (gpointer data)
{
  utimensat (AT_FDCWD, ((FlameSession *) data)->directory, NULL, 0);
}

void
flame_reaper_start (FlameSession *session)
{
  if (session->directory != NULL)
    flame_helper_start (FLAME_HELPER_REAPER, run, interrupt, session);
}

gboolean
flame_reaper_is_watching (void)
{
  return FLAME_LOAD (watching_pid) == getpid ();
}
