#pragma once

#include "libflame/record/scopes/flame-recorder.h"

/* The worst stalls, and the start-up. They are kept apart from the timeline so that they outlive
 * it, and each is known by its thread and start. The loops and the watcher share a lock, but only
 * to copy. */

/* Adds a stall, or what it has grown by since @logged_until, to the loop's sums. */
void flame_stall_log_count (FlameRecorder *recorder,
                            const FlameStoredStall *stall,
                            guint64 *logged_until);

/* Enters a stall of @recorder's thread, or brings it up to date. */
void flame_stall_log_put (FlameRecorder *recorder,
                          const FlameStoredStall *stall,
                          const FlameStoredScope *scopes,
                          guint n_scopes);

/* All of @recorder's thread, its start-up too, and their sums. */
void flame_stall_log_forget (FlameRecorder *recorder);

/* The start of the shortest stall around @time, or 0. */
guint64 flame_stall_log_find_start (guint32 thread, guint64 time);

/* @sample of @thread is about to leave the timeline. If it is in a stall, that keeps its share. */
void flame_stall_log_keep_share (guint32 thread, const FlameStoredSample *sample);

void flame_stall_log_after_fork (void);
