#pragma once

#include "libflame/record/scopes/flame-recorder.h"
#include "libflame/record/stacks/flame-unwinder.h"

/* The worst stalls, apart from the timeline so that they outlive it. A period is known by its
 * start. The watcher enters one while it lasts, so that a hang is stored before anyone kills it,
 * and the loop's thread finishes it. Both hold a lock, but only to copy. */

/* Enters a period that is still going on, or brings its end and CPU time up to date. */
void flame_stall_log_update (const FlameStoredStall *period);

/* It may come after the period is finished. */
void flame_stall_log_add_sample (guint64 start,
                                 const FlameSnapshot *snapshot,
                                 const FlameBacktrace *stack,
                                 gint64 weight_ns);

/* A negative CPU time keeps what the watcher saw. @scopes may be NULL. */
void flame_stall_log_finish (const FlameStoredStall *period, const FlameLongScopes *scopes);

void flame_stall_log_after_fork (void);
