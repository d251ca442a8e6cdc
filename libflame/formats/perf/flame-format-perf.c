/* The text of `perf script`: a header for each sample, and below it perhaps a call chain, with the
 * innermost frame first. */

#include <glib/gi18n-lib.h>

#include "libflame/formats/flame-import.h"
#include "libflame/formats/flame-lines.h"
#include "libflame/formats/flame-registry.h"
#include "libflame/formats/perf/flame-perf-line.h"

#define MAX_EVENTS 1000

/* How many lines of something else, such as perf's own warnings, may come first. */
#define MAX_LEADING_LINES 20

typedef struct
{
  char *name;
  FlameWeightUnit unit;
  guint n_samples;
} Event;

typedef struct
{
  FlameImport *import;
  GArray *events;
  GHashTable *frame_of_text; /* the same few lines come again and again */
  GPtrArray *commands;       /* by thread, the latest */
  GString *scratch;
  gint64 first_tid; /* stands in for the process where the text has none */

  /* The sample that is being read, unless its thread is 0. Until the end, a path is an event. */
  FlameSample sample;
  guint32 thread;
  guint32 header_frame;
  GArray *chain;
} Reader;

static void
event_clear (gpointer data)
{
  g_free (((Event *) data)->name);
}

static gboolean
is_indented (FlameSlice line)
{
  return line.length > 0 && g_ascii_isspace (line.data[0]);
}

static FlameSlice
get_kind (const FlamePerfHeader *header)
{
  return header->event.length > 0 ? header->event : header->rest;
}

/* With --show-task-events and the like, perf lists records that are no samples. */
static gboolean
is_sample (const FlamePerfHeader *header)
{
  return !flame_slice_has_prefix (get_kind (header), "PERF_RECORD_");
}

/* A call chain under some other header is perf's too, and gets advice in place of a bare refusal.
 */
static gboolean
detect_perf (FlameInput *input)
{
  FlameSlice head = flame_input_peek (input, FLAME_HEAD_SIZE);

  for (guint n_other = 0; head.length > 0 && n_other <= MAX_LEADING_LINES;)
    {
      FlameSlice line, text;
      FlamePerfHeader header;
      FlamePerfFrame frame;

      flame_slice_take_line (&head, &line);
      text = flame_slice_trim (line);
      if (text.length == 0 || text.data[0] == '#')
        continue;

      /* A line of folded stacks ends in a digit, and its names may look like anything. */
      if (g_ascii_isdigit (text.data[text.length - 1]) && memchr (text.data, ';', text.length))
        return FALSE;

      if (!flame_perf_parse_header (text, &header))
        {
          if (is_indented (line) && flame_perf_parse_frame (text, &frame) &&
              frame.module.length > 0)
            return TRUE;
          n_other++;
        }
      else if (is_sample (&header) &&
               (header.event.length > 0 || !g_ascii_isdigit (text.data[text.length - 1])))
        return TRUE;
    }

  return FALSE;
}

static const char *
terminate (Reader *self, FlameSlice text)
{
  flame_slice_append_to (text, g_string_truncate (self->scratch, 0));
  return self->scratch->str;
}

/* Returns 0 if @text is no frame. */
static guint32
add_frame (Reader *self, FlameSlice text)
{
  guint32 id = GPOINTER_TO_UINT (g_hash_table_lookup (self->frame_of_text, terminate (self, text)));
  g_autofree char *function = NULL;
  FlamePerfFrame frame;

  if (id != 0 || !flame_perf_parse_frame (text, &frame))
    return id;

  function = g_strdup (terminate (self, frame.function));
  id = flame_import_add_frame (self->import,
                               (FlameImportFrame){ { function }, terminate (self, frame.module) });
  g_hash_table_insert (self->frame_of_text, g_strdup (terminate (self, text)),
                       GUINT_TO_POINTER (id));
  return id;
}

static gboolean
names_event (const char *text, const char *event)
{
  return g_str_has_prefix (text, event) && strchr (":/", text[strlen (event)]) != NULL;
}

static FlameWeightUnit
find_unit (const char *name, gboolean has_period)
{
  if (names_event (name, "cpu-clock") || names_event (name, "task-clock"))
    return has_period ? FLAME_WEIGHT_NS : FLAME_WEIGHT_CYCLES;
  if (names_event (name, "cycles") || names_event (name, "cpu-cycles") ||
      names_event (name, "ref-cycles"))
    return FLAME_WEIGHT_CYCLES;
  return FLAME_WEIGHT_COUNT;
}

/* A CPU with two kinds of core counts one event under two names, which are taken as one. */
static guint32
add_event (Reader *self, const FlamePerfHeader *header)
{
  static const char *const units[] = { "cpu/", "cpu_core/", "cpu_atom/" };
  const char *name = terminate (self, header->event);
  Event event;

  for (guint i = 0; i < G_N_ELEMENTS (units); i++)
    if (g_str_has_prefix (name, units[i]))
      name += strlen (units[i]);

  for (guint i = 0; i < self->events->len; i++)
    if (g_str_equal (g_array_index (self->events, Event, i).name, name))
      return i;

  if (self->events->len == MAX_EVENTS)
    {
      flame_input_fail (self->import->input, FLAME_ERROR_TOO_LARGE,
                        _ ("it has more than the limit of %d kinds of event"), MAX_EVENTS);
      return 0;
    }

  event = (Event){ g_strdup (name), find_unit (name, header->period >= 0) };
  return g_array_append_val (self->events, event)->len - 1;
}

/* A thread keeps its latest name, as after exec(). So does a process, that of its main thread. */
static guint32
add_thread (Reader *self, const FlamePerfHeader *header)
{
  gint64 pid;
  guint32 thread;
  char **command;

  if (self->commands->len == 0)
    self->first_tid = header->tid;

  pid = header->has_pid ? header->pid : self->first_tid;
  thread = flame_import_add_thread (self->import, pid, header->tid);
  if (thread >= self->commands->len)
    g_ptr_array_set_size (self->commands, thread + 1);

  command = (char **) &g_ptr_array_index (self->commands, thread);
  if (*command == NULL || !flame_slice_is (header->command, *command))
    {
      g_free (*command);
      *command = g_strdup (terminate (self, header->command));
      flame_thread_builder_set_name (flame_import_get_thread (self->import, thread)->builder,
                                     *command);
      if (pid == header->tid)
        flame_builder_set_process (self->import->builder,
                                   &(FlameProcess){ .pid = pid, .name = *command });
    }

  return thread;
}

static void
end_sample (Reader *self)
{
  if (self->thread == 0)
    return;

  if (self->chain->len == 0)
    {
      guint32 frame =
          self->header_frame ?: flame_import_add_frame (self->import, (FlameImportFrame){ 0 });

      g_array_append_val (self->chain, frame);
    }

  for (guint i = self->chain->len; i-- > 0;)
    self->sample.stack = flame_builder_add_stack (self->import->builder, self->sample.stack,
                                                  g_array_index (self->chain, guint32, i));

  flame_import_add_sample (self->import, self->thread, &self->sample);
  self->thread = 0;
  g_array_set_size (self->chain, 0);
}

static void
begin_sample (Reader *self, const FlamePerfHeader *header)
{
  guint32 index = add_event (self, header);
  Event *event = &g_array_index (self->events, Event, index);

  event->n_samples++;
  self->header_frame = header->rest.length > 0 ? add_frame (self, header->rest) : 0;
  self->thread = add_thread (self, header);
  self->sample = (FlameSample){
    .time_ns = header->time_ns,
    .weight_ns = header->period >= 0 ? header->period : 1,
    .path = index,
    .state = event->unit == FLAME_WEIGHT_COUNT ? FLAME_SAMPLE_UNKNOWN : FLAME_SAMPLE_COMPUTING,
  };
}

static gboolean
add_to_chain (Reader *self, FlameSlice text)
{
  guint32 frame = self->thread != 0 ? add_frame (self, text) : 0;

  if (frame != 0 && flame_input_check_depth (self->import->input, self->chain->len + 1))
    g_array_append_val (self->chain, frame);
  return frame != 0;
}

/* Returns FALSE if @line makes no sense. */
static gboolean
read_line (Reader *self, FlameSlice line)
{
  FlameSlice text = flame_slice_trim (line);
  FlamePerfHeader header;

  /* perf begins a frame with a tab. Without one, a command such as "cc" may look like an address.
   */
  if (text.length == 0 || (line.data[0] == '\t' && add_to_chain (self, text)))
    return TRUE;

  if (flame_perf_parse_header (text, &header))
    {
      end_sample (self);
      if (is_sample (&header))
        begin_sample (self, &header);
      return !flame_slice_has_prefix (get_kind (&header), "PERF_RECORD_LOST");
    }

  /* What else is indented is the place in the source that -F +srcline adds. */
  if (is_indented (line))
    return add_to_chain (self, text) || (self->thread != 0 && line.data[0] == ' ');

  end_sample (self);
  return text.data[0] == '#';
}

static void
keep_event (GArray *array, guint32 event)
{
  FlameSample *samples = (FlameSample *) array->data;
  guint n_kept = 0;

  for (guint i = 0; i < array->len; i++)
    if (samples[i].path == event)
      {
        samples[n_kept] = samples[i];
        samples[n_kept++].path = FLAME_ROOT_PATH;
      }
  g_array_set_size (array, n_kept);
}

/* Events cannot be added up, so only one is kept: the nearest to time, or else the most frequent.
 */
static const Event *
choose_event (Reader *self)
{
  const Event *events = (const Event *) self->events->data;
  g_autoptr (GString) others = g_string_new (NULL);
  const FlameImportThread *thread;
  guint best = 0;

  for (guint i = 1; i < self->events->len; i++)
    if (events[i].unit != events[best].unit ? events[i].unit < events[best].unit
                                            : events[i].n_samples > events[best].n_samples)
      best = i;

  for (guint i = 0; i < self->events->len; i++)
    if (i != best)
      g_string_append_printf (others, "%s%s (%u)", others->len > 0 ? ", " : "", events[i].name,
                              events[i].n_samples);
  if (others->len == 0)
    return &events[best];

  for (guint32 id = 1; (thread = flame_import_get_thread (self->import, id)) != NULL; id++)
    keep_event (thread->samples, best);

  flame_builder_add_warning (self->import->builder,
                             _ ("%s: read the samples of %s, and left out those of %s; "
                                "“perf script --per-event-dump” writes a file for each event"),
                             flame_input_get_name (self->import->input), events[best].name,
                             others->str);
  return &events[best];
}

static void
commit (Reader *self)
{
  FlameWeightUnit unit = choose_event (self)->unit;
  guint32 main_thread = flame_import_find_main_thread (self->import);

  if (main_thread != 0)
    {
      FlameProcess process = { flame_import_get_thread (self->import, main_thread)->pid,
                               .is_main = TRUE };

      if (main_thread < self->commands->len)
        process.name = g_ptr_array_index (self->commands, main_thread);
      flame_builder_set_process (self->import->builder, &process);
    }

  flame_import_commit_samples (self->import, flame_import_get_start (self->import), unit);
}

static FlameProfile *
read_perf (FlameInput *input, GError **error)
{
  g_autoptr (GArray) events = g_array_new (FALSE, FALSE, sizeof (Event));
  g_autoptr (GHashTable) frames = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GPtrArray) commands = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GString) scratch = g_string_new (NULL);
  g_autoptr (GArray) chain = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_auto (FlameImport) import = { 0 };
  Reader reader = { &import, events, frames, commands, scratch, .chain = chain };
  FlameSlice line;

  flame_import_init (&import, input);
  g_array_set_clear_func (events, event_clear);

  for (gsize number = 1; flame_input_read_line (input, number, &line); number++)
    if (!read_line (&reader, line))
      flame_import_skip_line (&import, number);

  /* A chain that was cut has lost its callers. */
  if (!flame_input_stops_short (input) || chain->len == 0)
    end_sample (&reader);

  if (events->len == 0)
    flame_input_fail (input, FLAME_ERROR_INVALID,
                      _ ("it looks like the text of “perf script”, but has no sample with a thread "
                         "and a time; run that without -F, or add tid and time to it"));
  else if (flame_input_check (input, NULL))
    commit (&reader);
  return flame_import_finish (&import, error);
}

const FlameFormat flame_format_perf = {
  .id = "perf",
  .title = N_ ("The text of perf script"),
  .detect = detect_perf,
  .read = read_perf,
};
