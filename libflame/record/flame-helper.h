#pragma once

#include <glib.h>

/* The profiler's own threads. They receive none of the program's signals. */
typedef enum
{
  FLAME_HELPER_REAPER,
  FLAME_HELPER_WATCHER,
  FLAME_N_HELPERS,
} FlameHelper;

/* Does nothing the second time. */
void flame_helper_start (FlameHelper helper, GThreadFunc func, gpointer data);

/* For the thread to call first. It gets a name, and an empty table of descriptors of its own, so
 * that it takes no number from the program and loses none to it. It then has no standard error.
 * Returns FALSE where the table has to stay shared, as before Linux 5.9. */
gboolean flame_helper_isolate (const char *name);

/* For the thread to put around a wait in which it holds nothing. */
void flame_helper_allow_stop (gboolean allow);

void flame_helpers_stop (void);
void flame_helpers_after_fork (void);
