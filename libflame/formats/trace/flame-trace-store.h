#pragma once

#include "libflame/formats/flame-import.h"
#include "libflame/formats/trace/flame-trace-event.h"

/* A trace's events may come in any order, so they are gathered here until the file ends. */

/* What an item becomes, if not an event in a track of that FlameTrackKind. */
enum
{
  FLAME_TRACE_SCOPE = FLAME_N_TRACK_KINDS,
  FLAME_TRACE_STALL,
};

typedef struct
{
  gint64 start_ns;
  gint64 end_ns;
  union
  {
    gint64 cpu_ns;
    double value;
  };
  guint32 label; /* for a stall, its index in the store */
  guint flags : 8;
  guint kind : 4;
  guint depth : 20; /* of a scope, where the file tells it; otherwise 0 */
} FlameTraceItem;

typedef struct _FlameTraceThread FlameTraceThread;

typedef struct
{
  gint64 pid;
  char *name;
  char *problem;
  FlameTraceThread *main;
} FlameTraceProcess;

struct _FlameTraceThread
{
  FlameThreadInfo info;
  FlameTraceProcess *process;
  char *name;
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

typedef struct
{
  FlameImport *import;
  gboolean is_ours;
  gint64 first_ns; /* of all events */
  gint64 last_ns;
  GPtrArray *processes; /* in the order of the file */
  GPtrArray *threads;
  GArray *async_edges;
  GPtrArray *stalls; /* FlameStall, but for their times */

  /*< private >*/
  GHashTable *process_of_pid;
  GHashTable *index_of_thread;
  GHashTable *named_ids;
  guint last_thread;
  FlameTraceProcess *main_process;
} FlameTraceStore;

void flame_trace_store_init (FlameTraceStore *self, FlameImport *import);
void flame_trace_store_clear (FlameTraceStore *self);

/* The index of the thread that @event is of. Past the limit on threads, the input fails. */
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

/* Adds a thread's scopes to its builder, as a tree. Returns how many did not fit into their parents
 * and were shortened. */
gsize flame_trace_nest_scopes (FlameTraceThread *thread, FlameImport *import, gint64 origin_ns);

/* Stable, and quick if @array is in order already. Returns whether it was not. */
gboolean flame_trace_sort (GArray *array, GCompareFunc compare);

/* Numbers the distinct keys from 1. @numbers owns its strings. */
guint flame_trace_number_key (GHashTable *numbers, const char *key);

/* Its id is the item's label. */
static inline FlameEvent
flame_trace_item_to_event (const FlameTraceItem *self, gint64 origin_ns)
{
  return (FlameEvent){
    self->start_ns - origin_ns, self->end_ns - origin_ns, { self->cpu_ns }, self->label, self->flags
  };
}
