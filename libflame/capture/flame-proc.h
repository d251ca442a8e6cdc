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

/* Of a thread of this process that is asleep in the kernel. */
gboolean flame_proc_read_blocked_at (GPid tid, guintptr *stack_pointer, guintptr *program_counter);

gboolean flame_proc_accepts_signal (GPid tid, int signal_number);
