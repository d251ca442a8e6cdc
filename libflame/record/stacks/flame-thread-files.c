/* Reads /proc/self for the watcher. */

#include "libflame/record/stacks/flame-thread-files.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "libflame/capture/flame-proc.h"
#include "libflame/record/flame-sandbox.h"

typedef struct
{
  const char *path;
  int fd; /* -1 if it is opened for each use */
} KeptFile;

static KeptFile own_status = { "/proc/thread-self/status", -1 };
static KeptFile memory = { "/proc/self/mem", -1 };
static int last_status_fd = -1; /* of the thread in this directory: */
static GPid last_directory;
static gboolean is_foreign;
static char text[FLAME_STATUS_SIZE];

void
flame_thread_files_init (gboolean may_keep)
{
  own_status.fd = may_keep ? open (own_status.path, O_RDONLY | O_CLOEXEC) : -1;
  memory.fd = may_keep ? open (memory.path, O_RDONLY | O_CLOEXEC) : -1;
  last_status_fd = -1;
  last_directory = 0;
  is_foreign = !flame_proc_is_ours ();
}

static gsize
read_file (KeptFile file, gpointer buffer, gsize size, guintptr offset)
{
  int fd = file.fd >= 0 ? file.fd : open (file.path, O_RDONLY | O_CLOEXEC);
  gssize n_read = fd >= 0 ? pread (fd, buffer, size, (off_t) offset) : 0;

  if (fd != file.fd)
    close (fd);
  return MAX (n_read, 0);
}

static const char *
read_text (KeptFile file)
{
  text[read_file (file, text, sizeof text - 1, 0)] = '\0';
  return text;
}

const char *
flame_thread_files_read (GPid directory, const char *name)
{
  char path[64];

  snprintf (path, sizeof path, "/proc/self/task/%d/%s", directory, name);
  return read_text ((KeptFile){ path, -1 });
}

/* Mostly one thread is asked for again and again, and opening takes as long as reading. A file
 * whose thread has ended gives nothing, even if another has its id by now. */
const char *
flame_thread_files_read_status (GPid directory)
{
  char path[64];

  if (own_status.fd < 0)
    return flame_thread_files_read (directory, "status");
  if (directory == last_directory && *read_text ((KeptFile){ "", last_status_fd }) != '\0')
    return text;

  snprintf (path, sizeof path, "/proc/self/task/%d/status", directory);
  if (last_status_fd >= 0)
    close (last_status_fd);
  last_status_fd = open (path, O_RDONLY | O_CLOEXEC);
  last_directory = directory;
  return read_text ((KeptFile){ path, last_status_fd });
}

const char *
flame_thread_files_read_own_status (void)
{
  return read_text (own_status);
}

gsize
flame_thread_files_read_memory (guintptr address, gpointer buffer, gsize size)
{
  return read_file (memory, buffer, size, address);
}

/* The line has the thread's id in each namespace, that of its own last. */
static GPid
get_tid (GPid directory)
{
  char *at = is_foreign ? strstr (flame_thread_files_read (directory, "status"), "\nNSpid:") : NULL;
  GPid tid = is_foreign ? 0 : directory;

  for (at = at != NULL ? at + strlen ("\nNSpid:") : NULL; at != NULL && *at == '\t';)
    tid = (GPid) strtol (at, &at, 10);
  return tid;
}

/* With large files, which Meson asks for, this is the kernel's own struct. */
G_STATIC_ASSERT (offsetof (struct dirent, d_name) == 19);

/* Gives the directory of @wanted_tid. */
static GPid
scan (void (*func) (GPid tid, GPid directory), GPid wanted_tid)
{
  char entries[4096] __attribute__ ((aligned (8)));
  int fd = open ("/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  const struct dirent *entry;
  GPid found = 0;
  gssize size;

  while (fd >= 0 && (size = syscall (SYS_getdents64, fd, entries, sizeof entries)) > 0)
    for (gssize offset = 0; offset < size; offset += entry->d_reclen)
      {
        GPid directory, tid;

        entry = (gconstpointer) (entries + offset);
        directory = (GPid) strtol (entry->d_name, NULL, 10);
        if (directory <= 0 || (tid = get_tid (directory)) == 0)
          continue;
        if (tid == wanted_tid)
          found = directory;
        if (func != NULL)
          func (tid, directory);
      }

  if (fd >= 0)
    close (fd);
  return found;
}

void
flame_thread_files_list (void (*func) (GPid tid, GPid directory))
{
  scan (func, 0);
}

GPid
flame_thread_files_find (GPid tid)
{
  return is_foreign ? scan (NULL, tid) : tid;
}

/* The file says "running", or a system call's number and arguments, or -1; and then two registers.
 * An undumpable process cannot open it, but can still learn from another whether it is asleep. */
FlameThreadState
flame_thread_files_read_sleep (GPid directory, FlameSleep *sleep)
{
  char *at = (char *) flame_thread_files_read (directory, "syscall");

  *sleep = (FlameSleep){ -1 };
  if (*at == '\0')
    {
      at = strrchr (flame_thread_files_read (directory, "stat"), ')');
      return at == NULL     ? FLAME_THREAD_UNKNOWN
             : at[2] == 'R' ? FLAME_THREAD_AWAKE
                            : FLAME_THREAD_ASLEEP;
    }
  if (*at == 'r')
    return FLAME_THREAD_AWAKE;

  sleep->call = strtol (at, &at, 10);
  for (guint i = 0; sleep->call >= 0 && i < G_N_ELEMENTS (sleep->arguments); i++)
    sleep->arguments[i] = strtoul (at, &at, 16);
  sleep->stack_pointer = strtoul (at, &at, 16);
  sleep->program_counter = strtoul (at, &at, 16);
  return FLAME_THREAD_ASLEEP;
}
