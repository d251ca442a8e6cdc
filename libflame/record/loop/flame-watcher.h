#pragma once

#include <glib.h>

/* The watcher is the thread that takes samples: of every thread if a rate is set, and else of each
 * loop's thread once that has been busy for half of what makes a stall. While the program is idle,
 * or nothing is recorded, it sleeps without a timer. */

/* If the process has no storage yet, the watcher makes it once the process has computed for a
 * while. Does nothing if sampling is off. */
void flame_watcher_start (void);

/* The same, and a thread has just stored that it has a loop. */
void flame_watcher_notice_loop (void);

/* After storing that the loop is busy since @now, in sequentially consistent order. */
void flame_watcher_wake (guint64 now);

/* One turn of the watcher. Returns how long to sleep, or -1 for until there is something to do. On
 * a scripted clock there is no thread, and a test calls this. */
gint64 flame_watcher_step (void);

/* Waits a moment until the samples that have been taken are stored. */
void flame_watcher_settle (void);

/* At launch, and in a forked child. */
void flame_watcher_reset (void);
