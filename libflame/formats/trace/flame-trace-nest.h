#pragma once

#include "libflame/formats/flame-import.h"

/* An item's kind is a FlameTrackKind, or one of these. */
enum
{
  FLAME_TRACE_SCOPE = FLAME_N_TRACK_KINDS,
  FLAME_TRACE_STALL,
};

/* Anything in a trace that has a start and an end, with the times that the file gives. */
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

/* Times count from @origin_ns, and the event's id is the item's label. */
static inline FlameEvent
flame_trace_item_to_event (const FlameTraceItem *self, gint64 origin_ns)
{
  return (FlameEvent){
    self->start_ns - origin_ns, self->end_ns - origin_ns, { self->cpu_ns }, self->label, self->flags
  };
}

typedef struct
{
  FlameImport *import;
  gint64 origin_ns;
  gsize n_moved; /* scopes that did not fit into their parents, and went to a copy of the thread */
  gsize n_shortened; /* those that were cut to fit instead */
} FlameTraceNesting;

/* Moves @scopes, which are FlameTraceItem, into @thread as a tree. @is_in_order says that each
 * comes before its children, and that their depths hold. */
void flame_trace_nest_scopes (FlameTraceNesting *self,
                              GArray *scopes,
                              gboolean is_in_order,
                              FlameThreadBuilder *thread,
                              const char *name);

/* Stable, and quick if @array is in order already. Returns whether anything had to move. */
gboolean flame_trace_sort (GArray *array, GCompareFunc compare);
