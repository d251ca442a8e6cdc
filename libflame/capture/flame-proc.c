/* Reads the files of /proc. */

#include "libflame/capture/flame-proc.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* The fields of /proc/PID/stat, counted from the one after the name. */
#define STAT_STATE 0
#define STAT_FLAGS 6
#define STAT_EXIT_CODE 49
#define FLAG_EXITING 4
#define TEXT_SIZE 2048

gboolean
flame_proc_is_ours (void)
{
  char pid[16] = "";

  return readlink ("/proc/self", pid, sizeof pid - 1) > 0 && strtol (pid, NULL, 10) == getpid ();
}

/* It allocates nothing, since it runs on the profiler's own threads. */
static gboolean
read_task_file (GPid pid, GPid tid, const char *name, char text[TEXT_SIZE])
{
  gssize size;
  int fd;

  g_snprintf (text, TEXT_SIZE, "/proc/%d/task/%d/%s", pid, tid, name);
  if (!flame_proc_is_ours () || (fd = open (text, O_RDONLY | O_CLOEXEC)) < 0)
    return FALSE;

  size = read (fd, text, TEXT_SIZE - 1);
  close (fd);
  text[MAX (size, 0)] = '\0';
  return size > 0;
}

gboolean
flame_proc_read_status (GPid pid, FlameProcStatus *status)
{
  char text[TEXT_SIZE];
  const char *space = read_task_file (pid, pid, "stat", text) ? strrchr (text, ')') : NULL;

  for (int field = 0; space != NULL && (space = strchr (space + 1, ' ')) != NULL; field++)
    if (field == STAT_STATE)
      status->is_stopped = g_ascii_toupper (space[1]) == 'T';
    else if (field == STAT_FLAGS)
      status->is_exiting = (strtoul (space, NULL, 10) & FLAG_EXITING) != 0;
    else if (field == STAT_EXIT_CODE)
      {
        status->wait_status = (int) strtol (space, NULL, 10);
        return TRUE;
      }

  return FALSE;
}

gint64
flame_proc_read_cpu_ns (GPid pid, GPid tid)
{
  char text[TEXT_SIZE];

  return read_task_file (pid, tid, "schedstat", text) ? strtoll (text, NULL, 10) : 0;
}
