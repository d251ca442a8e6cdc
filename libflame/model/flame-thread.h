#pragma once

#include "libflame/model/flame-series.h"

FLAME_SHARED_BEGIN

#define FLAME_ROOT_PATH 0

/* Counts every call, whether or not the timeline has it. No member is negative. */
typedef struct
{
  gint64 n_calls;
  gint64 n_kept; /* the calls that were long enough for the timeline, even if since dropped */
  gint64 total_ns;
  gint64 max_ns;
  gint64 cpu_ns;
  gint64 max_cpu_ns;
} FlameTally;

static inline void
flame_tally_add (FlameTally *self, const FlameTally *part)
{
  self->n_calls = flame_add_saturating (self->n_calls, part->n_calls);
  self->n_kept = flame_add_saturating (self->n_kept, part->n_kept);
  self->total_ns = flame_add_saturating (self->total_ns, part->total_ns);
  self->max_ns = MAX (self->max_ns, part->max_ns);
  self->cpu_ns = flame_add_saturating (self->cpu_ns, part->cpu_ns);
  self->max_cpu_ns = MAX (self->max_cpu_ns, part->max_cpu_ns);
}

/* These values are stored in .flame files. */
typedef enum
{
  FLAME_PATH_UNFINISHED = 1 << 0, /* a call was cut, is still open, or died with its process */
  FLAME_PATH_ASTRAY =
      1 << 1, /* a call was left by longjmp(), or interleaved with others by fibers */

  /* Of a profile that is narrowed to a range. */
  FLAME_PATH_CLIPPED = 1 << 2,     /* a call reaches beyond the range */
  FLAME_PATH_LACKS_SHORT = 1 << 3, /* calls too short for the timeline may have been in the range */
} FlamePathFlags;

/* One stack of scopes. A parent comes before its children. A path may have no calls. */
typedef struct
{
  guint32 parent;
  guint32 label;
  guint32 depth; /* 0 for the root, which has no tally; its children's scopes are in row 0 */
  guint32 flags;
  FlameTally tally;
} FlamePath;

/* These values are stored in .flame files. */
typedef enum
{
  FLAME_TRACK_LOOP,    /* main loop iterations longer than the minimum duration */
  FLAME_TRACK_FRAMES,  /* GTK's frames */
  FLAME_TRACK_PHASES,  /* their phases: update, layout, paint */
  FLAME_TRACK_MARKS,   /* instants */
  FLAME_TRACK_SPANS,   /* asynchronous work */
  FLAME_TRACK_COUNTER, /* instants with a value, all of one label */
  FLAME_N_TRACK_KINDS,
} FlameTrackKind;

/* A strip beside the scopes. Events that overlap are spread over several tracks of their kind. */
typedef struct
{
  FlameTrackKind kind;
  FlameSeries *events; /* never empty */
} FlameTrack;

/* These values are stored in .flame files. */
typedef enum
{
  FLAME_SAMPLE_UNKNOWN, /* the file that it came from does not say */
  FLAME_SAMPLE_COMPUTING,
  FLAME_SAMPLE_WAITING,
  FLAME_SAMPLE_BLOCKED, /* waiting for another thread: for a lock, a condition or its end */
  FLAME_SAMPLE_STOPPED, /* the whole process was, from the sample's time on; it has no stack */

  /* These are no time of the thread's own. They name the thread that it was blocked by, for as long
   * as their weight, and their stack is that thread's. */
  FLAME_SAMPLE_BLOCKER,
  FLAME_SAMPLE_LIKELY_BLOCKER, /* inferred: it alone ran as the wait ended */
} FlameSampleState;

/* Where a thread was seen. Once the timeline has dropped a stall's samples, the equal ones are
 * summed into one, at the stall's start. */
typedef struct
{
  gint64 time_ns;   /* at the end of the time that it stands for */
  gint64 weight_ns; /* CPU time if it was computing, and else wall time */
  guint32 path;     /* the scopes that were open */
  guint32 stack;
  guint32 state;
  union
  {
    guint32 outer_stack; /* @stack down to the function in which the innermost scope began, or 0 */
    guint32 blocker_tid;
  };
} FlameSample;

/* A range of time. The thread's samples in that range tell what happened in it. */
typedef struct
{
  FlameEvent event; /* cpu_ns is always measured; id is 0 */
  gint64 n_iterations;
  GArray *scopes; /* FlameEvent: its own copy of the long scopes that overlap it, in no order */
} FlameStall;

typedef struct
{
  gint64 pid;
  gint64 tid;
  gboolean is_main; /* its process's first thread, which also holds its spans and counters */
  gint64 n_threads; /* more than 1 if short-lived threads took turns in it */

  /* What a full buffer cost the timeline. Tallies lose nothing. */
  gint64 n_dropped;
  gint64 dropped_until_ns;

  /* The default main loop, if it ran here, over the whole recording. */
  gint64 n_iterations;
  gint64 busy_ns;
  gint64 idle_ns;
  gint64 n_stalls; /* only the worst are listed */
  gint64 stalled_ns;

  /* In a range: stalls up to this long may be missing, since nothing tells when those were that are
   * not listed. */
  gint64 undated_stall_ns;
} FlameThreadInfo;

/* Immutable, and shared between profiles for as long as the thread records nothing new.
 *
 * The timeline is a row of scopes for each depth. A scope's parent is the scope in the row above
 * that contains it and has its path's parent. Damaged input may leave a scope without one. */
typedef struct
{
  FlameThreadInfo info;
  char *name; /* may be empty */
  FlamePath *paths;
  guint n_paths;
  FlameSeries **rows;
  guint n_rows;
  FlameTrack *tracks; /* by kind */
  guint n_tracks;
  FlameStall **stalls; /* by start; others may lie within a spin */
  guint n_stalls;
  FlameSample *samples; /* by time */
  guint n_samples;
  gboolean has_stops; /* whether one of them is FLAME_SAMPLE_STOPPED */

  /* The sum of each kind of sample, with no time, and exact however many the timeline has dropped.
   * There are none unless every thread was sampled all the time. */
  FlameSample *sample_totals;
  guint n_sample_totals;

  /* From its process's launch to the end of the first frame or, with no frames, to the loop's first
   * iteration. NULL if that was not seen. It is none of the stalls. */
  FlameStall *startup;
} FlameThread;

FlameThread *flame_thread_ref (FlameThread *self);
void flame_thread_unref (FlameThread *self);

/* The samples from the start of @range up to, but not at, its end. They lie side by side. */
const FlameSample *
flame_thread_find_samples (const FlameThread *self, const FlameEvent *range, guint *n_samples);

FlameStall *flame_stall_new (void);
FlameStall *flame_stall_ref (FlameStall *self);
void flame_stall_unref (FlameStall *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FlameThread, flame_thread_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (FlameStall, flame_stall_unref)

FLAME_SHARED_END
