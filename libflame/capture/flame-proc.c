/* Reads the files of /proc. */

#include "libflame/capture/flame-proc.h"

#include <fcntl.h>
#include <unistd.h>

/* The fields of /proc/PID/stat, counted from the one after the name. */
#define STAT_STATE 0
#define STAT_FLAGS 6
#define STAT_EXIT_CODE 49
#define FLAG_EXITING 4

static char *
read_task_file (GPid pid, GPid tid, const char *name)
{
  /* "self" is right even where /proc is that of another pid namespace. */
  g_autofree char *path = pid == getpid ()
                              ? g_strdup_printf ("/proc/self/task/%d/%s", tid, name)
                              : g_strdup_printf ("/proc/%d/task/%d/%s", pid, tid, name);
  int fd = open (path, O_RDONLY | O_CLOEXEC);
  char text[4096];
  gssize size;

  /* Not g_file_get_contents(): its errors take locks that a fork could leave held. */
  if (fd < 0)
    return NULL;

  size = read (fd, text, sizeof text);
  close (fd);
  return size > 0 ? g_strndup (text, size) : NULL;
}

gboolean
flame_proc_read_status (GPid pid, FlameProcStatus *status)
{
  g_autofree char *text = read_task_file (pid, pid, "stat");
  const char *name_end = text != NULL ? strrchr (text, ')') : NULL;
  g_auto (GStrv) fields = name_end != NULL ? g_strsplit (name_end + 2, " ", -1) : NULL;

  if (fields == NULL || g_strv_length (fields) <= STAT_EXIT_CODE)
    return FALSE;

  status->is_stopped = g_ascii_toupper (fields[STAT_STATE][0]) == 'T';
  status->is_exiting = (g_ascii_strtoull (fields[STAT_FLAGS], NULL, 10) & FLAG_EXITING) != 0;
  status->wait_status = (int) g_ascii_strtoll (fields[STAT_EXIT_CODE], NULL, 10);
  return TRUE;
}

gint64
flame_proc_read_cpu_ns (GPid pid, GPid tid)
{
  g_autofree char *text = read_task_file (pid, tid, "schedstat");

  return text != NULL ? g_ascii_strtoll (text, NULL, 10) : 0;
}

/* The file says "running", or a system call with its arguments and then the two registers. */
gboolean
flame_proc_read_blocked_at (GPid tid, guintptr *stack_pointer, guintptr *program_counter)
{
  g_autofree char *text = read_task_file (getpid (), tid, "syscall");
  g_auto (GStrv) fields = g_strsplit (text != NULL ? text : "", " ", -1);
  guint n_fields = g_strv_length (fields);

  if (n_fields < 3)
    return FALSE;

  *stack_pointer = g_ascii_strtoull (fields[n_fields - 2], NULL, 16);
  *program_counter = g_ascii_strtoull (fields[n_fields - 1], NULL, 16);
  return TRUE;
}

gboolean
flame_proc_accepts_signal (GPid tid, int signal_number)
{
  g_autofree char *text = read_task_file (getpid (), tid, "status");
  const char *line = text != NULL ? strstr (text, "\nSigBlk:") : NULL;

  return line != NULL &&
         (g_ascii_strtoull (line + strlen ("\nSigBlk:"), NULL, 16) >> (signal_number - 1) & 1) == 0;
}
