#pragma once

#include "libflame/formats/json/flame-json-reader.h"

/* For a time that an event does not give. */
#define FLAME_TRACE_ABSENT G_MININT64

typedef struct
{
  const char *key;
  const char *text; /* of a string or a number; otherwise empty */
  FlameJsonType type;
} FlameTraceArg;

/* A process or thread: a number, or in some tools' traces a name. */
typedef struct
{
  gint64 number; /* FLAME_TRACE_ABSENT if it is a name, or not given */
  gsize name;
} FlameTraceId;

/* One object of a Trace Event file, as it stands there. It is reused from one to the next. Texts
 * are offsets for flame_trace_event_get_text(), and 0 where they are not given. */
typedef struct
{
  gboolean is_empty;
  char phase; /* NUL if not given */
  gint64 time_ns;
  gint64 duration_ns;
  gboolean has_duration; /* even if it makes no sense */
  gint64 thread_time_ns;
  gint64 thread_duration_ns;
  FlameTraceId pid;
  FlameTraceId tid;
  gsize name;
  gsize category;
  gsize id;
  gsize id_scope;
  gboolean id_is_local; /* to its process */
  guint n_args;

  /*< private >*/
  GString *texts;
  GArray *args;
} FlameTraceEvent;

void flame_trace_event_init (FlameTraceEvent *self);
void flame_trace_event_clear (FlameTraceEvent *self);

/* Returns FALSE if the value is no object, or not whole. */
gboolean flame_trace_event_read (FlameTraceEvent *self, FlameJsonReader *json);

/* Takes an object as if it were the "args" of an event that has nothing else. */
void flame_trace_event_read_args (FlameTraceEvent *self, FlameJsonReader *json);

/* An array gives an argument for each of its elements; objects are left out. */
FlameTraceArg flame_trace_event_get_arg (const FlameTraceEvent *self, guint index);

/* The text of the first with @key, or NULL. */
const char *flame_trace_event_find_arg (const FlameTraceEvent *self, const char *key);

static inline const char *
flame_trace_event_get_text (const FlameTraceEvent *self, gsize offset)
{
  return self->texts->str + offset;
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (FlameTraceEvent, flame_trace_event_clear)
