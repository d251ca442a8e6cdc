#pragma once

#include "libflame/record/scopes/flame-recorder.h"

/* A thread that samples the main loop's thread once that has been busy for half of what makes a
 * stall. While the loop is idle, or nothing is recorded, it sleeps without a timer. */

/* On the loop's thread: watch this one from now on. */
void flame_watcher_follow (FlameRecorder *recorder);

/* After storing that the loop is busy, in sequentially consistent order. */
void flame_watcher_wake (void);

/* One turn of the watcher: takes a sample if one is due. Returns how long to sleep, or -1 for until
 * the loop is next busy. On a scripted clock there is no thread, and a test calls this. */
gint64 flame_watcher_step (void);

/* Gives a sample that has been taken a moment to be stored. */
void flame_watcher_settle (void);

void flame_watcher_after_fork (void);
