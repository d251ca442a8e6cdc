#pragma once

#include <glib.h>

/* The watcher's last check, and its counts at that moment. All zeros at first. */
typedef struct
{
  guint64 at;
  long n_sleeps;
  long n_disk_faults;
} FlameStopCheck;

/* For the watcher, after a sleep or some work that began at @began_at and should have ended at
 * @due_at, which is 0 if that is not known. If the process was stopped meanwhile, this stores a
 * sample of that for each thread with a loop. */
void
flame_stop_check_run (FlameStopCheck *self, guint64 began_at, guint64 due_at, gboolean has_slept);
