/* Parses one event of a Trace Event file, without judging what it means. */

#include "libflame/formats/trace/flame-trace-event.h"

#include "libflame/formats/io/flame-number.h"
#include "libflame/formats/trace/flame-trace.h"

/* Enough for the path of a stall; any more are ignored. */
#define MAX_ARGS (2 * FLAME_MAX_INPUT_DEPTH)

typedef struct
{
  gsize key;
  gsize text;
  FlameJsonType type;
} Arg;

void
flame_trace_event_init (FlameTraceEvent *self)
{
  *self = (FlameTraceEvent){
    .texts = g_string_new (NULL),
    .args = g_array_new (FALSE, FALSE, sizeof (Arg)),
  };
}

void
flame_trace_event_clear (FlameTraceEvent *self)
{
  g_string_free (self->texts, TRUE);
  g_array_unref (self->args);
}

static void
reset (FlameTraceEvent *self)
{
  *self = (FlameTraceEvent){
    .time_ns = FLAME_TRACE_ABSENT,
    .duration_ns = FLAME_TRACE_ABSENT,
    .thread_time_ns = FLAME_TRACE_ABSENT,
    .thread_duration_ns = FLAME_TRACE_ABSENT,
    .pid = { FLAME_TRACE_ABSENT },
    .tid = { FLAME_TRACE_ABSENT },
    .texts = g_string_truncate (self->texts, 0),
    .args = self->args,
  };
}

static gsize
keep_text (FlameTraceEvent *self, FlameSlice text)
{
  gsize offset = g_string_append_c (self->texts, '\0')->len;

  flame_slice_append_to (text, self->texts);
  return offset;
}

static gsize
read_text (FlameTraceEvent *self, FlameJsonReader *json)
{
  FlameSlice text;

  return flame_json_text (json, &text) ? keep_text (self, text) : 0;
}

static void
read_id (FlameTraceEvent *self, FlameJsonReader *json, FlameTraceId *id)
{
  FlameSlice text;

  if (flame_json_text (json, &text) && !flame_slice_to_fixed (text, 0, &id->number))
    *id = (FlameTraceId){ FLAME_TRACE_ABSENT, keep_text (self, text) };
}

static void
read_scoped_id (FlameTraceEvent *self, FlameJsonReader *json)
{
  FlameSlice member;

  if (flame_json_enter (json, FLAME_JSON_OBJECT))
    while (flame_json_member (json, &member))
      {
        self->id_is_local = flame_slice_is (member, "local");
        self->id = read_text (self, json);
      }
}

static void
read_arg (FlameTraceEvent *self, FlameJsonReader *json, gsize key)
{
  Arg arg = { .key = key, .type = flame_json_peek (json) };

  arg.text = read_text (self, json);
  if (self->n_args == MAX_ARGS)
    return;

  if (self->n_args == self->args->len)
    g_array_set_size (self->args, self->n_args + 1);
  g_array_index (self->args, Arg, self->n_args++) = arg;
}

static void
read_args (FlameTraceEvent *self, FlameJsonReader *json)
{
  FlameSlice member;

  if (!flame_json_enter (json, FLAME_JSON_OBJECT))
    return;

  while (flame_json_member (json, &member))
    {
      gsize key = keep_text (self, member);

      if (flame_json_peek (json) != FLAME_JSON_ARRAY)
        read_arg (self, json, key);
      else if (flame_json_enter (json, FLAME_JSON_ARRAY))
        while (flame_json_element (json))
          read_arg (self, json, key);
    }
}

static void
read_member (FlameTraceEvent *self, FlameJsonReader *json, FlameSlice member)
{
  FlameSlice text;

  if (flame_slice_is (member, "name"))
    self->name = read_text (self, json);
  else if (flame_slice_is (member, "ph"))
    self->phase = flame_json_text (json, &text) && text.length == 1 ? text.data[0] : '\0';
  else if (flame_slice_is (member, "ts"))
    flame_json_fixed (json, FLAME_TRACE_DECIMALS, &self->time_ns);
  else if (flame_slice_is (member, "dur"))
    {
      self->has_duration = TRUE;
      flame_json_fixed (json, FLAME_TRACE_DECIMALS, &self->duration_ns);
    }
  else if (flame_slice_is (member, "pid"))
    read_id (self, json, &self->pid);
  else if (flame_slice_is (member, "tid"))
    read_id (self, json, &self->tid);
  else if (flame_slice_is (member, "cat"))
    self->category = read_text (self, json);
  else if (flame_slice_is (member, "args"))
    read_args (self, json);
  else if (flame_slice_is (member, "tts"))
    flame_json_fixed (json, FLAME_TRACE_DECIMALS, &self->thread_time_ns);
  else if (flame_slice_is (member, "tdur"))
    flame_json_fixed (json, FLAME_TRACE_DECIMALS, &self->thread_duration_ns);
  else if (flame_slice_is (member, "id"))
    self->id = read_text (self, json);
  else if (flame_slice_is (member, "id2"))
    read_scoped_id (self, json);
  else if (flame_slice_is (member, "scope"))
    self->id_scope = read_text (self, json);
  else
    flame_json_skip (json);
}

gboolean
flame_trace_event_read (FlameTraceEvent *self, FlameJsonReader *json)
{
  FlameSlice member;

  reset (self);
  if (!flame_json_enter (json, FLAME_JSON_OBJECT))
    return FALSE;

  self->is_empty = flame_json_peek (json) == FLAME_JSON_CLOSE;
  while (flame_json_member (json, &member))
    read_member (self, json, member);
  return !json->at_end;
}

void
flame_trace_event_read_args (FlameTraceEvent *self, FlameJsonReader *json)
{
  reset (self);
  read_args (self, json);
}

FlameTraceArg
flame_trace_event_get_arg (const FlameTraceEvent *self, guint index)
{
  const Arg *arg = &g_array_index (self->args, Arg, index);

  return (FlameTraceArg){ flame_trace_event_get_text (self, arg->key),
                          flame_trace_event_get_text (self, arg->text), arg->type };
}

const char *
flame_trace_event_find_arg (const FlameTraceEvent *self, const char *key)
{
  for (guint i = 0; i < self->n_args; i++)
    {
      FlameTraceArg arg = flame_trace_event_get_arg (self, i);

      if (g_str_equal (arg.key, key))
        return arg.text;
    }

  return NULL;
}
