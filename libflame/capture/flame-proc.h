#pragma once

/* What /proc says of processes and threads. All give FALSE or 0 where it cannot be read. */

#include <glib.h>

typedef struct
{
  gboolean is_stopped; /* by a signal or a debugger */
  gboolean is_exiting;
  int wait_status; /* if it is exiting */
} FlameProcStatus;

gboolean flame_proc_read_status (GPid pid, FlameProcStatus *status);
gint64 flame_proc_read_cpu_ns (GPid pid, GPid tid);

/* For how long at least the calling thread has existed. The kernel tells it to a hundredth of a
 * second. */
gint64 flame_proc_read_own_age_ns (void);

/* Whether /proc numbers processes as this one does, and not as another pid namespace. */
gboolean flame_proc_is_ours (void);
