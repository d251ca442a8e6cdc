#pragma once

#include <glib.h>

/* The profiler's own threads. They receive none of the program's signals. They never allocate,
 * since malloc() would reserve 64 MiB of the program's address space for each. */
typedef enum
{
  FLAME_HELPER_REAPER,
  FLAME_HELPER_WATCHER,
  FLAME_HELPER_ALARM,
  FLAME_N_HELPERS,
} FlameHelper;

/* Does nothing the second time, or in a sandbox that the program has made. @interrupt has to end
 * whatever wait the thread is in, or is about to enter; the thread then asks whether it should
 * stop. */
void flame_helper_start (FlameHelper id, GThreadFunc func, GDestroyNotify interrupt, gpointer data);
gboolean flame_helper_should_stop (void);
gboolean flame_helper_is_running (FlameHelper id);

/* Whether the thread with that id is one of them. */
gboolean flame_helper_has_id (GPid tid);

/* For the thread to call first. It gets a name, and an empty table of descriptors of its own, so
 * that it takes no number from the program and loses none to it. It then has no standard error.
 * Returns FALSE where the table has to stay shared, as before Linux 5.9. */
gboolean flame_helper_isolate (const char *name);

/* Whether the process has a second thread that is not ours. */
gboolean flame_program_has_threads (void);

/* FALSE while the profiler is off, and in a child of vfork() or clone(). That has the records of
 * the threads, and perhaps their locks, but not the threads. */
gboolean flame_helpers_are_here (void);

/* Ends them all for good. */
void flame_helpers_retire (void);

void flame_helpers_init (void);
void flame_helpers_before_fork (void);
void flame_helpers_after_fork (void);
