#pragma once

#include "libflame/record/stacks/flame-snapshot.h"

/* The kernel samples one thread, with no signal, and copies its registers and stack into a buffer.
 * It takes no sample while the thread is in the kernel. All zeros is a closed one. */
typedef struct
{
  struct perf_event_mmap_page *control; /* the buffer follows it */
  FlameRecorder *recorder;
  guint64 n_stale_sightings;
  gsize size;
  gsize stack_size;
  int fd;
} FlamePerf;

/* It is off at first. The smaller @rank, from 0, the more of the stack it copies. */
gboolean flame_perf_open (FlamePerf *self, FlameRecorder *recorder, GPid tid, guint rank);
void flame_perf_close (FlamePerf *self, gboolean has_thread_ended);

/* 0 turns it off. */
void flame_perf_set_period (FlamePerf *self, gint64 period_ns);

/* How many samples are waiting, at most. With a full buffer, others may have been lost. */
guint flame_perf_count (FlamePerf *self, gboolean *is_full);

/* The oldest sample, which holds until flame_perf_skip(). FALSE if there is none. */
gboolean flame_perf_peek (FlamePerf *self, FlameSnapshot *snapshot);
void flame_perf_skip (FlamePerf *self);
