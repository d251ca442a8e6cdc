/* Reads the files of /proc. */

#include "libflame/capture/flame-proc.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "libflame/base/flame-units.h"
#include "libflame/capture/flame-clock.h"

/* The fields of /proc/PID/stat, counted from the one after the name. */
#define STAT_STATE 0
#define STAT_FLAGS 6
#define STAT_START 19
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

  snprintf (text, TEXT_SIZE, "/proc/%d/task/%d/%s", pid, tid, name);
  if (!flame_proc_is_ours () || (fd = open (text, O_RDONLY | O_CLOEXEC)) < 0)
    return FALSE;

  size = read (fd, text, TEXT_SIZE - 1);
  close (fd);
  text[MAX (size, 0)] = '\0';
  return size > 0;
}

/* Gives the space before that field of a stat file, or NULL. */
static const char *
find_field (const char *text, int field)
{
  const char *space = strrchr (text, ')');

  for (int i = 0; i <= field && space != NULL; i++)
    space = strchr (space + 1, ' ');
  return space;
}

gboolean
flame_proc_read_status (GPid pid, FlameProcStatus *status)
{
  char text[TEXT_SIZE];

  if (!read_task_file (pid, pid, "stat", text) || find_field (text, STAT_EXIT_CODE) == NULL)
    return FALSE;

  status->is_stopped = strchr ("Tt", find_field (text, STAT_STATE)[1]) != NULL;
  status->is_exiting = (strtoul (find_field (text, STAT_FLAGS), NULL, 10) & FLAG_EXITING) != 0;
  status->wait_status = (int) strtol (find_field (text, STAT_EXIT_CODE), NULL, 10);
  return TRUE;
}

gint64
flame_proc_read_own_age_ns (void)
{
  gint64 tick_ns = FLAME_NS_PER_S / sysconf (_SC_CLK_TCK);
  char text[TEXT_SIZE];

  if (!read_task_file (getpid (), gettid (), "stat", text) || find_field (text, STAT_START) == NULL)
    return 0;
  return flame_read_system_clock (CLOCK_BOOTTIME) -
         (strtoll (find_field (text, STAT_START), NULL, 10) + 1) * tick_ns;
}

gint64
flame_proc_read_cpu_ns (GPid pid, GPid tid)
{
  char text[TEXT_SIZE];

  return read_task_file (pid, tid, "schedstat", text) ? strtoll (text, NULL, 10) : 0;
}
