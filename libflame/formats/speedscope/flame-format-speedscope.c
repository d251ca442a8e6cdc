/* speedscope's files: a list of frames, and for each thread a profile that is either "evented"
 * (frames open and close) or "sampled" (stacks with weights). */

#include <glib/gi18n-lib.h>
#include <math.h>

#include "libflame/formats/flame-import.h"
#include "libflame/formats/flame-registry.h"
#include "libflame/formats/speedscope/flame-speedscope.h"

#define NO_FRAME G_MAXUINT32

typedef struct
{
  double at;
  guint32 frame;
  gboolean opens;
} Event;

/* Members come in any order, so a profile is gathered whole before it is interpreted. */
typedef struct
{
  GString *name;
  double ns_per_unit;
  gboolean is_time; /* otherwise its unit is taken for a microsecond */
  double start;     /* NAN if not given */
  double end;
  GArray *events;
  GArray *stacks;     /* guint32 frames, outermost first */
  GArray *stack_ends; /* guint, for each sample */
  GArray *weights;    /* double */
} Profile;

typedef struct
{
  FlameImport *import;
  FlameJsonReader *json;
  GString *program;
  GArray *labels; /* of the frames */
  GArray *profiles;
  double origin_ns; /* the earliest start of any of them */
  gboolean is_ours;
} Reader;

static const struct
{
  const char *name;
  double ns;
} units[] = {
  { "nanoseconds", 1 }, { "microseconds", 1e3 }, { "milliseconds", 1e6 },
  { "seconds", 1e9 },   { "none", 1e3 },
};

static void
profile_clear (gpointer data)
{
  Profile *profile = data;

  g_string_free (profile->name, TRUE);
  g_array_unref (profile->events);
  g_array_unref (profile->stacks);
  g_array_unref (profile->stack_ends);
  g_array_unref (profile->weights);
}

static void
read_list (Reader *self, void (*read_element) (Reader *self, Profile *profile), Profile *profile)
{
  if (flame_json_enter (self->json, FLAME_JSON_ARRAY))
    while (flame_json_element (self->json))
      read_element (self, profile);
}

static void
read_frame (Reader *self, Profile *unused)
{
  g_autoptr (GString) name = g_string_new (FLAME_NAME_UNNAMED);
  g_autoptr (GString) file = g_string_new (NULL);
  gboolean is_object = flame_json_enter (self->json, FLAME_JSON_OBJECT);
  FlameSlice member;
  gint64 line = 0;
  guint32 label;

  while (is_object && flame_json_member (self->json, &member))
    if (flame_slice_is (member, "name"))
      flame_json_string (self->json, name);
    else if (flame_slice_is (member, "file"))
      flame_json_string (self->json, file);
    else if (flame_slice_is (member, "line"))
      flame_json_fixed (self->json, 0, &line);
    else
      flame_json_skip (self->json);

  label = flame_builder_add_label (self->import->builder, name->str, file->str,
                                   CLAMP (line, 0, G_MAXUINT32), 0);
  if (!self->json->at_end)
    g_array_append_val (self->labels, label);
}

static void
read_shared (Reader *self)
{
  FlameSlice member;

  if (!flame_json_enter (self->json, FLAME_JSON_OBJECT))
    return;

  while (flame_json_member (self->json, &member))
    if (flame_slice_is (member, "frames"))
      read_list (self, read_frame, NULL);
    else
      flame_json_skip (self->json);
}

static guint32
read_frame_index (Reader *self)
{
  gint64 index;

  return flame_json_fixed (self->json, 0, &index) && index >= 0 ? MIN (index, NO_FRAME) : NO_FRAME;
}

static double
read_value (Reader *self)
{
  double value;

  return flame_json_double (self->json, &value) ? value : NAN;
}

static void
read_event (Reader *self, Profile *profile)
{
  gboolean is_object = flame_json_enter (self->json, FLAME_JSON_OBJECT);
  Event event = { NAN, NO_FRAME };
  gboolean has_type = FALSE;
  FlameSlice text;

  while (is_object && flame_json_member (self->json, &text))
    if (flame_slice_is (text, "at"))
      event.at = read_value (self);
    else if (flame_slice_is (text, "frame"))
      event.frame = read_frame_index (self);
    else if (!flame_slice_is (text, "type"))
      flame_json_skip (self->json);
    else if (flame_json_text (self->json, &text))
      {
        event.opens = flame_slice_is (text, "O");
        has_type = event.opens || flame_slice_is (text, "C");
      }

  if (has_type && !isnan (event.at) && event.frame != NO_FRAME)
    g_array_append_val (profile->events, event);
  else
    flame_import_skip_here (self->import);
}

static void
read_sample (Reader *self, Profile *profile)
{
  if (flame_json_enter (self->json, FLAME_JSON_ARRAY))
    while (flame_json_element (self->json))
      g_array_append_vals (profile->stacks, &(guint32){ read_frame_index (self) }, 1);
  else
    g_array_append_vals (profile->stacks, &(guint32){ NO_FRAME }, 1);

  if (!self->json->at_end)
    g_array_append_val (profile->stack_ends, profile->stacks->len);
}

static void
read_weight (Reader *self, Profile *profile)
{
  g_array_append_vals (profile->weights, &(double){ read_value (self) }, 1);
}

static void
read_unit (Reader *self, Profile *profile)
{
  FlameSlice name;

  if (!flame_json_text (self->json, &name))
    return;

  for (guint i = 0; i < G_N_ELEMENTS (units); i++)
    if (flame_slice_is (name, units[i].name))
      {
        profile->ns_per_unit = units[i].ns;
        profile->is_time = !flame_slice_is (name, "none");
        return;
      }

  flame_import_fail_here (self->import, _ ("a profile's unit is not one of time, nor “none”"));
}

static void
read_profile_member (Reader *self, Profile *profile, FlameSlice member)
{
  if (flame_slice_is (member, "name"))
    flame_json_string (self->json, profile->name);
  else if (flame_slice_is (member, "unit"))
    read_unit (self, profile);
  else if (flame_slice_is (member, "startValue"))
    profile->start = read_value (self);
  else if (flame_slice_is (member, "endValue"))
    profile->end = read_value (self);
  else if (flame_slice_is (member, "events"))
    read_list (self, read_event, profile);
  else if (flame_slice_is (member, "samples"))
    read_list (self, read_sample, profile);
  else if (flame_slice_is (member, "weights"))
    read_list (self, read_weight, profile);
  else
    flame_json_skip (self->json);
}

static void
read_profile (Reader *self, Profile *unused)
{
  Profile profile = { .ns_per_unit = 1e3, .start = NAN, .end = NAN };
  FlameSlice member;

  if (!flame_json_enter (self->json, FLAME_JSON_OBJECT))
    {
      flame_import_skip_here (self->import);
      return;
    }

  profile.name = g_string_new (NULL);
  profile.events = g_array_new (FALSE, FALSE, sizeof (Event));
  profile.stacks = g_array_new (FALSE, FALSE, sizeof (guint32));
  profile.stack_ends = g_array_new (FALSE, FALSE, sizeof (guint));
  profile.weights = g_array_new (FALSE, FALSE, sizeof (double));

  while (flame_json_member (self->json, &member))
    read_profile_member (self, &profile, member);

  if (profile.events->len > 0)
    profile.start = fmin (profile.start, g_array_index (profile.events, Event, 0).at);
  else if (isnan (profile.start))
    profile.start = 0;

  self->origin_ns = fmin (self->origin_ns, profile.start * profile.ns_per_unit);
  g_array_append_val (self->profiles, profile);
  flame_input_check_threads (self->import->input, self->profiles->len);
}

/* This and get_time() return -1 for a time that is negative or too large. */
static gint64
round_time (double time_ns)
{
  return time_ns >= 0 && time_ns <= (double) FLAME_MAX_TIME_NS ? llround (time_ns) : -1;
}

static gint64
get_time (Reader *self, const Profile *profile, double value)
{
  double start_ns = fmax (profile->start * profile->ns_per_unit - self->origin_ns, 0);

  return round_time (start_ns + (value - profile->start) * profile->ns_per_unit);
}

static guint32
get_label (Reader *self, guint32 frame)
{
  return frame < self->labels->len ? g_array_index (self->labels, guint32, frame) : NO_FRAME;
}

static void
add_events (Reader *self, const Profile *profile, FlameNest *nest)
{
  gint64 now_ns = 0;

  for (guint i = 0; i < profile->events->len; i++)
    {
      const Event *event = &g_array_index (profile->events, Event, i);
      guint32 label = get_label (self, event->frame);
      gint64 at_ns = get_time (self, profile, event->at);

      if (label == NO_FRAME || at_ns < now_ns ||
          (!event->opens &&
           (nest->depth == 0 || flame_nest_get_label (nest, nest->depth - 1) != label)))
        {
          flame_import_skip (self->import);
          continue;
        }

      now_ns = at_ns;
      if (!event->opens)
        flame_nest_leave (nest, now_ns);
      else if (!flame_nest_enter (nest, (FlameEvent){ .start_ns = now_ns, .id = label }))
        return;
    }

  while (nest->depth > 0)
    {
      nest->scopes[nest->depth - 1].flags = FLAME_EVENT_CUT;
      flame_nest_leave (nest, MAX (now_ns, get_time (self, profile, profile->end)));
    }
}

/* The stack of the frames from @start to before @end; 0 if there are none, or one is not known. */
static guint32
add_stack (Reader *self, const Profile *profile, guint start, guint end)
{
  guint32 stack = 0;

  for (guint i = start; i < end && flame_input_check_depth (self->import->input, end - start); i++)
    {
      guint32 label = get_label (self, g_array_index (profile->stacks, guint32, i));

      if (label == NO_FRAME)
        {
          flame_import_skip (self->import);
          return 0;
        }
      stack = flame_builder_add_named_stack (self->import->builder, stack, label);
    }

  return stack;
}

/* Samples follow one another. Like our own, each stands at the end of its stretch. */
static void
add_samples (Reader *self, const Profile *profile, guint32 thread)
{
  gint64 now_ns = MAX (get_time (self, profile, profile->start), 0);
  guint start = 0;

  if (profile->weights->len > profile->stack_ends->len)
    {
      flame_builder_get_info (self->import->builder)->flags |= FLAME_PROFILE_INCOMPLETE;
      flame_builder_add_warning (
          self->import->builder,
          _ ("%s: a profile has more weights (%u) than samples (%u); left out the last ones"),
          flame_input_get_name (self->import->input), profile->weights->len,
          profile->stack_ends->len);
    }

  for (guint i = 0; i < profile->stack_ends->len; i++)
    {
      guint end = g_array_index (profile->stack_ends, guint, i);
      double weight = i < profile->weights->len ? g_array_index (profile->weights, double, i) : NAN;
      FlameSample sample = { .weight_ns = round_time (weight * profile->ns_per_unit) };

      if (sample.weight_ns < 0 || now_ns + sample.weight_ns > FLAME_MAX_TIME_NS)
        flame_import_skip (self->import);
      else
        {
          now_ns += sample.weight_ns;
          sample.time_ns = now_ns - (sample.weight_ns > 0);
          if ((sample.stack = add_stack (self, profile, start, end)) != 0)
            flame_import_add_sample (self->import, thread, &sample);
        }

      flame_builder_get_info (self->import->builder)->flags |= FLAME_PROFILE_SAMPLED;
      start = end;
    }
}

/* The merged graphs that follow the timelines in our exports hold the same scopes again. */
static void
drop_repeats (Reader *self)
{
  guint n_timelines = 0;

  while (n_timelines < self->profiles->len &&
         g_array_index (self->profiles, Profile, n_timelines).events->len > 0)
    n_timelines++;

  if (self->is_ours && n_timelines > 0 && n_timelines < self->profiles->len)
    {
      g_array_set_size (self->profiles, n_timelines);
      flame_builder_add_warning (self->import->builder,
                                 _ ("%s: read its timelines, and left out its samples, which "
                                    "would count the same time again"),
                                 flame_input_get_name (self->import->input));
    }
}

static void
add_threads (Reader *self)
{
  for (guint i = 0; i < self->profiles->len && flame_input_check (self->import->input, NULL); i++)
    {
      const Profile *profile = &g_array_index (self->profiles, Profile, i);
      guint32 thread = flame_import_add_next_thread (self->import, self->program->str);
      g_auto (FlameNest) nest = { self->import,
                                  flame_import_get_thread (self->import, thread)->builder };

      flame_thread_builder_set_name (nest.thread, profile->name->str);
      if (!profile->is_time)
        flame_builder_get_info (self->import->builder)->flags |= FLAME_PROFILE_COUNTS;

      /* A profile has events or samples. Of one with both, the samples cannot be placed. */
      for (guint j = 0; profile->events->len > 0 && j < profile->stack_ends->len; j++)
        flame_import_skip (self->import);

      if (profile->events->len > 0)
        add_events (self, profile, &nest);
      else
        add_samples (self, profile, thread);
    }
}

static gboolean
detect_speedscope (FlameInput *input)
{
  return flame_json_detect_member (input, "profiles") || flame_json_detect_member (input, "shared");
}

static FlameProfile *
read_speedscope (FlameInput *input, GError **error)
{
  g_autoptr (GString) program = g_string_new (NULL);
  g_autoptr (GArray) labels = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autoptr (GArray) profiles = g_array_new (FALSE, FALSE, sizeof (Profile));
  g_auto (FlameImport) import = { 0 };
  Reader reader = { &import, &import.json, program, labels, profiles, INFINITY };
  FlameSlice member;

  flame_import_init_json (&import, input);
  g_array_set_clear_func (profiles, profile_clear);

  flame_json_enter (&import.json, FLAME_JSON_OBJECT);
  while (flame_json_member (&import.json, &member))
    if (flame_slice_is (member, "shared"))
      read_shared (&reader);
    else if (flame_slice_is (member, "profiles"))
      read_list (&reader, read_profile, NULL);
    else if (flame_slice_is (member, "name"))
      flame_json_string (&import.json, program);
    else if (!flame_slice_is (member, "exporter"))
      flame_json_skip (&import.json);
    else if (flame_json_text (&import.json, &member))
      reader.is_ours = flame_slice_has_prefix (member, FLAME_SPEEDSCOPE_EXPORTER);

  if (profiles->len == 0)
    flame_import_fail_here (&import, _ ("it ends with nothing in “profiles”"));
  else if (labels->len == 0 && import.json.at_end)
    flame_import_fail_here (&import, _ ("it stops short, before the names of its frames"));

  drop_repeats (&reader);
  add_threads (&reader);
  flame_import_commit_samples (&import, 0, FLAME_WEIGHT_NS);
  return flame_import_finish (&import, error);
}

const FlameFormat flame_format_speedscope = {
  .id = "speedscope",
  .title = N_ ("speedscope JSON"),
  .suffixes = { ".speedscope.json" },
  .detect = detect_speedscope,
  .read = read_speedscope,
  .write = flame_speedscope_write,
};
