#pragma once

#include "libflame/base/flame-units.h"

FLAME_SHARED_BEGIN

/* These values are stored in .flame files. */
typedef enum
{
  FLAME_EVENT_CUT = 1 << 0,   /* still open when the recording stopped or the program exited */
  FLAME_EVENT_OPEN = 1 << 1,  /* still running when the profile was collected */
  FLAME_EVENT_DIED = 1 << 2,  /* still open when its process died */
  FLAME_EVENT_LATE = 1 << 3,  /* a frame that by itself outlasted the refresh interval */
  FLAME_EVENT_SPIN = 1 << 4,  /* a stall made of tiny dispatches with no rest between them */
  FLAME_EVENT_AWAKE = 1 << 5, /* a stall in most of whose samples the thread was ready to run */

  FLAME_EVENT_STARVED =
      1 << 6, /* a stall made of short, urgent dispatches that let no input through */
  FLAME_EVENT_UNFINISHED = FLAME_EVENT_CUT | FLAME_EVENT_OPEN | FLAME_EVENT_DIED,
} FlameEventFlags;

typedef struct
{
  gint64 start_ns;
  gint64 end_ns;
} FlameRange;

/* Anything that has a place on the time axis. Times count from the start of the recording. */
typedef struct
{
  gint64 start_ns;
  gint64 end_ns;
  union
  {
    gint64 cpu_ns;      /* 0 where it was not measured */
    gint64 interval_ns; /* of a frame: the refresh interval, or 0 if it is not known */
    double value;       /* of a counter; finite */
  };
  guint32 id; /* a scope's path in its thread; for anything else, a label */
  guint32 flags;
} FlameEvent;

/* Events in the order of time, none overlapping the next. They lie in ref-counted chunks that are
 * only ever appended to, so a copy costs a reference per chunk and is not changed by what happens
 * to the original. An event's address holds for as long as a series holds the event. */
typedef struct _FlameSeries FlameSeries;

FlameSeries *flame_series_new (void);
FlameSeries *flame_series_copy (const FlameSeries *self);
void flame_series_free (FlameSeries *self);

/* The caller keeps the order. @events is an aligned array of FlameEvent, and is not copied. */
void flame_series_append (FlameSeries *self, const FlameEvent *event);
void flame_series_append_bytes (FlameSeries *self, GBytes *events);
void flame_series_remove_first (FlameSeries *self, gsize n_events);

gsize flame_series_get_length (const FlameSeries *self);

/* NULL past the end, and for an empty series. */
const FlameEvent *flame_series_get (const FlameSeries *self, gsize index);
const FlameEvent *flame_series_get_last (const FlameSeries *self);

/* When its last event ends; 0 if it has none. */
gint64 flame_series_get_end (const FlameSeries *self);

/* For fast scans: the event at @index, and how many lie side by side in memory from there. */
const FlameEvent *flame_series_get_run (const FlameSeries *self, gsize index, gsize *n_events);

/* The index of the first event that ends after @time_ns, or the length. O(log n). */
gsize flame_series_find (const FlameSeries *self, gint64 time_ns);

static inline gint64
flame_event_get_duration (const FlameEvent *self)
{
  return self->end_ns - self->start_ns;
}

static inline gboolean
flame_range_is_empty (const FlameRange *self)
{
  return self->start_ns >= self->end_ns;
}

/* Whether any of the time from @start_ns to @end_ns, which may be an instant, lies in @self. An
 * empty range stands for all of time. */
static inline gboolean
flame_range_touches (const FlameRange *self, gint64 start_ns, gint64 end_ns)
{
  return flame_range_is_empty (self) ||
         (start_ns < self->end_ns && (end_ns > self->start_ns || start_ns == self->start_ns));
}

/* A GCompareFunc for events: by start, and then by end. */
int flame_event_compare (gconstpointer a, gconstpointer b);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FlameSeries, flame_series_free)

FLAME_SHARED_END
