/* What the system lets the profiler do, and whether the program has narrowed that since. */

#include "libflame/record/flame-sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static guint64 level_at_launch;
static gboolean allows_perf;
static int has_grown;
static int binds_program;

guint64
flame_status_get (const char *status, const char *key, int base)
{
  const char *line = strstr (status, key);

  return line != NULL ? strtoull (line + strlen (key), NULL, base) : 0;
}

/* Linux before 5.9 tells only the mode, and not the number of filters. */
static guint64
get_level (const char *status)
{
  return flame_status_get (status, "\nSeccomp:", 10) +
         flame_status_get (status, "\nSeccomp_filters:", 10);
}

static guint64
read_own_level (void)
{
  char *status = calloc (1, FLAME_STATUS_SIZE); /* the stack may be a small one */
  int fd = open ("/proc/thread-self/status", O_RDONLY | O_CLOEXEC);
  gssize size = fd >= 0 && status != NULL ? read (fd, status, FLAME_STATUS_SIZE - 1) : 0;
  guint64 level = size > 0 ? get_level (status) : 0;

  if (fd >= 0)
    close (fd);
  free (status);
  return level;
}

void
flame_sandbox_init (void)
{
  struct perf_event_attr attributes = { PERF_TYPE_SOFTWARE, sizeof attributes,
                                        .exclude_kernel = TRUE };

  /* The kernel checks the permission before it looks for the thread, which is none. To open a real
   * event can take it tens of milliseconds. */
  level_at_launch = read_own_level ();
  allows_perf = level_at_launch == 0 &&
                syscall (SYS_perf_event_open, &attributes, G_MAXINT, -1, -1, 0) < 0 &&
                errno == ESRCH;
}

gboolean
flame_sandbox_allows_perf (void)
{
  return allows_perf;
}

gboolean
flame_sandbox_was_there_at_launch (void)
{
  return level_at_launch > 0;
}

gboolean
flame_sandbox_check (const char *status)
{
  if (status != NULL ? get_level (status) <= level_at_launch
                     : !flame_sandbox_binds_program () && read_own_level () <= level_at_launch)
    return FALSE;

  g_atomic_int_set (&has_grown, TRUE);
  return TRUE;
}

gboolean
flame_sandbox_has_grown (void)
{
  return g_atomic_int_get (&has_grown);
}

void
flame_sandbox_expect_filter (gboolean is_for_all_threads)
{
  g_atomic_int_set (is_for_all_threads ? &has_grown : &binds_program, TRUE);
}

gboolean
flame_sandbox_binds_program (void)
{
  return g_atomic_int_get (&binds_program) || flame_sandbox_has_grown ();
}
