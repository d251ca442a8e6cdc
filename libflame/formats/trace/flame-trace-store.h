#pragma once

#include "libflame/formats/trace/flame-trace-event.h"
#include "libflame/formats/trace/flame-trace-nest.h"
#include "libflame/model/flame-pool.h"

/* A trace's events may come in any order, so they are gathered here until the file ends. */

typedef struct _FlameTraceThread FlameTraceThread;

typedef struct
{
  gint64 pid;
  const char *name;
  const char *problem;
  FlameTraceThread *main;
} FlameTraceProcess;

struct _FlameTraceThread
{
  FlameThreadInfo info;
  FlameTraceProcess *process;
  const char *name;
  gboolean is_described; /* by a "thread_name" event */
  GArray *scopes;        /* FlameTraceItem */
  GArray *others;        /* FlameTraceItem */
  GArray *edges;         /* FlameTraceEdge: its "B" and "E" events */
  gboolean is_in_order;  /* each scope comes before its children, and their depths hold */
  gint64 first_ns;       /* the start of its first scope */
  FlameThreadBuilder *builder;
};

/* The beginning or the end of an item. */
typedef struct
{
  gint64 time_ns;
  gint64 thread_time_ns; /* or FLAME_TRACE_ABSENT */
  guint32 thread;        /* its index in the store */
  guint32 group;         /* an end belongs to a beginning of its group */
  guint32 name;          /* a label with no location, or 0 */
  guint32 label;
  guint8 flags;
  guint8 kind;
  guint8 is_end;
} FlameTraceEdge;

/* Of a stall, without times: its culprit, and the rest of its computing and of its waiting. */
typedef FlameSample FlameTraceSamples[3];

typedef struct
{
  FlameImport *import;
  gboolean is_ours;
  gint64 first_ns; /* of all events */
  gint64 last_ns;
  GPtrArray *processes; /* in the order of the file */
  GPtrArray *threads;
  GStringChunk *texts; /* their names and problems */
  GArray *async_edges;
  GPtrArray *stalls;     /* FlameStall, without times */
  GArray *stall_samples; /* FlameTraceSamples, for each of those */

  /*< private >*/
  FlamePool *pids; /* these two number the processes and the threads, from 1 */
  FlamePool *thread_ids;
  GHashTable *named_ids;
  FlameTraceProcess *main_process;
} FlameTraceStore;

void flame_trace_store_init (FlameTraceStore *self, FlameImport *import);
void flame_trace_store_clear (FlameTraceStore *self);

/* The index of @event's thread, which is added if it is new. Past the limit on threads, the input
 * fails. */
guint flame_trace_store_find_thread (FlameTraceStore *self, const FlameTraceEvent *event);

static inline FlameTraceThread *
flame_trace_store_get_thread (FlameTraceStore *self, guint index)
{
  return g_ptr_array_index (self->threads, index);
}

/* Turns all edges into items. What never ends is cut at the end of the trace. */
void flame_trace_store_pair (FlameTraceStore *self);

/* Moves the items into the import's builder. */
void flame_trace_store_build (FlameTraceStore *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (FlameTraceStore, flame_trace_store_clear)

/* Numbers the distinct keys from 1. @numbers owns its strings. */
guint flame_trace_number_key (GHashTable *numbers, const char *key);
