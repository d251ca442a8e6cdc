#pragma once

#include "libflame/record/stacks/flame-unwinder.h"

/* The samples in the capture: their stacks, their totals and their ring. For the watcher alone. */

/* What a sample is of: @activity and @path, with the stack of @backtrace. Once the tree of stacks
 * is full, that is as much of it, from the outside in, as is there. */
FlameStoredTotal flame_sample_log_describe (const FlameBacktrace *backtrace,
                                            guint32 path,
                                            FlameStoredActivity activity);

/* The same with a stack of one marker. */
FlameStoredTotal flame_sample_log_describe_kernel (guint32 path);

/* Does nothing if @time is outside the recording. */
void flame_sample_log_add (FlameStoredTotal kind, guint64 time, gint64 weight_ns);

/* The header's figures, reset if there has been a clear. */
FlameStoredSampling *flame_sample_log_get_figures (void);

void flame_sample_log_after_fork (void);
