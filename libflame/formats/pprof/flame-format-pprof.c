/* pprof's profiles: stacks with a value for each of several measures, and no times or threads. */

#include <glib/gi18n-lib.h>

#include "libflame/base/flame-bisect.h"
#include "libflame/formats/flame-import.h"
#include "libflame/formats/flame-protobuf.h"
#include "libflame/formats/flame-registry.h"
#include "libflame/formats/pprof/flame-pprof.h"

/* The library decodes a whole file at once, and two bytes of it can become a hundred. */
#define MAX_FILE_MIB 256
#define MAX_DECODED_MIB 2048
#define BLOCK_SIZE (1 << 20)

/* Samples share locations, so a small file could stand for endless work. */
#define MAX_FRAMES 500000000

/* Memory for the decoded messages, which go all at once. */
typedef struct
{
  GPtrArray *blocks;
  char *next;
  gsize n_left;
  guint64 size;
} Arena;

/* The frames of a location, in Reader.frames; none until it is needed. */
typedef struct
{
  guint first;
  guint length;
} Run;

typedef struct
{
  FlameImport *import;
  const FlamePprofProfile *profile;
  const char **texts;
  Run *runs; /* in the order of the locations */
  GArray *frames;
  guint64 n_frames_added;
} Reader;

static void *
arena_allocate (void *data, size_t size)
{
  Arena *self = data;

  size = (size / sizeof (guint64) + 1) * sizeof (guint64);
  if ((self->size += size) > (guint64) MAX_DECODED_MIB << 20)
    return NULL;

  if (size > self->n_left)
    {
      self->n_left = MAX (size, BLOCK_SIZE);
      self->next = g_malloc (self->n_left);
      g_ptr_array_add (self->blocks, self->next);
    }

  self->n_left -= size;
  self->next += size;
  return self->next - size;
}

static void
arena_keep (void *data, void *memory)
{
}

static const FlamePprofProfile *
decode (FlameInput *input, GPtrArray *blocks)
{
  g_autoptr (GBytes) bytes = flame_input_read_bytes (input, (MAX_FILE_MIB << 20) + 1);
  Arena arena = { blocks };
  ProtobufCAllocator allocator = { arena_allocate, arena_keep, &arena };
  const FlamePprofProfile *profile = NULL;
  gsize size;
  const guint8 *data = g_bytes_get_data (bytes, &size);

  if (size > MAX_FILE_MIB << 20)
    flame_input_fail (input, FLAME_ERROR_TOO_LARGE,
                      _ ("once unpacked, it is larger than the limit of %d MiB for pprof"),
                      MAX_FILE_MIB);
  else if (!flame_input_stops_short (input) && flame_input_check (input, NULL))
    profile = flame__pprof__profile__unpack (&allocator, size, data);

  if (arena.size > (guint64) MAX_DECODED_MIB << 20)
    flame_input_fail (input, FLAME_ERROR_TOO_LARGE,
                      _ ("once decoded, it is larger than the limit of %d MiB"), MAX_DECODED_MIB);

  if (profile != NULL && profile->n_measures > 0 && profile->n_texts > 0)
    return profile;

  flame_input_fail (input, FLAME_ERROR_INVALID,
                    _ ("it begins like a pprof profile, but is damaged or stops short"));
  return NULL;
}

static const char **
copy_texts (FlameInput *input, const FlamePprofProfile *profile, GStringChunk *chunk)
{
  const char **texts = g_new (const char *, profile->n_texts);
  g_autoptr (GString) copy = g_string_new (NULL);

  for (gsize i = 0; i < profile->n_texts; i++)
    {
      FlameSlice text = { (const char *) profile->texts[i].data, profile->texts[i].len };

      g_string_truncate (copy, 0);
      if (text.length > 0 && flame_input_check_name (input, text.length))
        flame_slice_append_to (text, copy);
      texts[i] = g_string_chunk_insert (chunk, copy->str);
    }

  return texts;
}

static const char *
get_text (Reader *self, gint64 index)
{
  return (guint64) index < self->profile->n_texts ? self->texts[index] : "";
}

/* Mappings, locations and functions all begin like this. */
typedef struct
{
  ProtobufCMessage base;
  guint64 id;
} Item;

static int
compare_items (gconstpointer a, gconstpointer b)
{
  return FLAME_COMPARE ((*(const Item *const *) a)->id, (*(const Item *const *) b)->id);
}

static void
sort_items (gpointer items, gsize n_items)
{
  for (gsize i = 0; i < n_items; i++)
    if (((Item **) items)[i]->id != i + 1)
      {
        qsort (items, n_items, sizeof (Item *), compare_items);
        return;
      }
}

/* The index of @id among sorted items, or @n_items. Nearly all files number them from 1. */
static gsize
find_item (gconstpointer list, gsize n_items, guint64 id)
{
  const Item *const *items = list;
  gsize index = id - 1 < n_items && items[id - 1]->id == id
                    ? id - 1
                    : FLAME_BISECT (i, 0, n_items, items[i]->id >= id);

  return index < n_items && items[index]->id == id ? index : n_items;
}

/* @line may be NULL. A function's place is where it begins or, failing that, where it was seen. */
static FlameLabel
make_label (Reader *self, const FlamePprofLine *line)
{
  const FlamePprofProfile *profile = self->profile;
  gsize index =
      find_item (profile->functions, profile->n_functions, line != NULL ? line->function_id : 0);
  const FlamePprofFunction *function;
  const char *name;

  if (line == NULL || index == profile->n_functions)
    return (FlameLabel){ "" };

  function = profile->functions[index];
  name = get_text (self, function->name_text);
  return (FlameLabel){ name[0] != '\0' ? name : get_text (self, function->symbol_text),
                       get_text (self, function->file_text),
                       CLAMP (function->first_line > 0 ? function->first_line : line->number, 0,
                              G_MAXUINT32) };
}

static void
add_frames (Reader *self, const FlamePprofLocation *location, Run *run)
{
  gsize index =
      find_item (self->profile->mappings, self->profile->n_mappings, location->mapping_id);
  FlameImportFrame frame = { 0 };

  if (index < self->profile->n_mappings)
    {
      const FlamePprofMapping *mapping = self->profile->mappings[index];

      frame.path = get_text (self, mapping->path_text);
      frame.build_id = location->address != 0 ? get_text (self, mapping->build_id_text) : NULL;
      frame.offset = location->address - mapping->start + mapping->offset;
    }

  *run = (Run){ self->frames->len, MAX (location->n_lines, 1) };
  for (guint i = 0; i < run->length; i++)
    {
      const FlamePprofLine *line =
          location->n_lines > 0 ? location->lines[location->n_lines - 1 - i] : NULL;

      frame.label = make_label (self, line);
      frame.inline_depth = i;
      frame.line = line != NULL ? CLAMP (line->number, 0, G_MAXUINT32) : 0;
      g_array_append_vals (self->frames, &(guint32){ flame_import_add_frame (self->import, frame) },
                           1);
    }
}

/* Returns 0 if @sample has a location that is not in the file. */
static guint32
add_stack (Reader *self, const FlamePprofSample *sample)
{
  const FlamePprofProfile *profile = self->profile;
  FlameBuilder *builder = self->import->builder;
  guint32 stack = 0;
  gsize depth = 0;

  if (sample->n_location_ids == 0)
    return flame_builder_add_stack (builder, 0,
                                    flame_import_add_frame (self->import, (FlameImportFrame){ 0 }));

  for (gsize i = sample->n_location_ids; i-- > 0;)
    {
      gsize index = find_item (profile->locations, profile->n_locations, sample->location_ids[i]);
      Run *run = &self->runs[index];

      if (index == profile->n_locations)
        return 0;
      if (run->length == 0)
        add_frames (self, profile->locations[index], run);
      if (!flame_input_check_depth (self->import->input, depth += run->length))
        return 0;

      self->n_frames_added += run->length;
      for (guint j = 0; j < run->length; j++)
        stack = flame_builder_add_stack (builder, stack,
                                         g_array_index (self->frames, guint32, run->first + j));
    }

  return stack;
}

/* 0 if it is not a unit of time. */
static gint64
get_ns_per_unit (Reader *self, const FlamePprofMeasure *measure)
{
  static const struct
  {
    const char *names[3];
    gint64 ns;
  } units[] = {
    { { "ns", "nanosecond", "nanoseconds" }, 1 },
    { { "us", "microsecond", "microseconds" }, FLAME_NS_PER_US },
    { { "ms", "millisecond", "milliseconds" }, FLAME_NS_PER_MS },
    { { "s", "second", "seconds" }, FLAME_NS_PER_S },
  };

  for (guint i = 0; measure != NULL && i < G_N_ELEMENTS (units); i++)
    for (guint j = 0; j < G_N_ELEMENTS (units[i].names); j++)
      if (g_ascii_strcasecmp (get_text (self, measure->unit_text), units[i].names[j]) == 0)
        return units[i].ns;

  return 0;
}

/* The one that pprof shows: the file's default, or else the last. */
static gsize
choose_measure (Reader *self)
{
  const char *wanted = get_text (self, self->profile->default_measure_text);

  for (gsize i = 0; wanted[0] != '\0' && i < self->profile->n_measures; i++)
    if (g_str_equal (get_text (self, self->profile->measures[i]->name_text), wanted))
      return i;

  return self->profile->n_measures - 1;
}

/* What one of @measure is worth: its unit, or for a count of samples, the time between two. */
static gint64
get_ns_per_value (Reader *self, const FlamePprofMeasure *measure)
{
  gint64 ns = get_ns_per_unit (self, measure);

  if (ns == 0 && g_str_equal (get_text (self, measure->name_text), "samples") &&
      __builtin_mul_overflow (get_ns_per_unit (self, self->profile->period_measure),
                              MAX (self->profile->period, 0), &ns))
    return G_MAXINT64;
  return ns;
}

/* A count of samples beside their time is the same thing twice, and is not worth a warning. */
static void
warn_of_measures (Reader *self, const FlamePprofMeasure *chosen, gboolean is_time)
{
  gsize n_others = 0;

  for (gsize i = 0; i < self->profile->n_measures; i++)
    n_others += self->profile->measures[i] != chosen &&
                !g_str_equal (get_text (self, self->profile->measures[i]->name_text), "samples");

  if (n_others > 0 || !is_time)
    flame_builder_add_warning (
        self->import->builder, _ ("%s: read “%s”, in %s, which is what pprof shows by default"),
        flame_input_get_name (self->import->input), get_text (self, chosen->name_text),
        get_text (self, chosen->unit_text));
}

static void
add_samples (Reader *self, guint32 thread)
{
  const FlamePprofProfile *profile = self->profile;
  FlameInput *input = self->import->input;
  gsize index = choose_measure (self);
  gint64 ns_per_value = get_ns_per_value (self, profile->measures[index]);
  gboolean is_cpu = g_str_equal (get_text (self, profile->measures[index]->name_text), "cpu");
  gboolean has_tags = FALSE;

  for (gsize i = 0; i < profile->n_samples && flame_input_check (input, NULL); i++)
    {
      const FlamePprofSample *sample = profile->samples[i];
      FlameSample raw = { FLAME_NO_TIME,
                          .state = is_cpu ? FLAME_SAMPLE_COMPUTING : FLAME_SAMPLE_UNKNOWN };

      if (sample->n_values != profile->n_measures || (raw.stack = add_stack (self, sample)) == 0)
        flame_import_skip (self->import);
      else if (sample->values[index] < 0)
        flame_input_fail (input, FLAME_ERROR_UNSUPPORTED,
                          _ ("it has negative values, as the difference of two profiles does; "
                             "give those two to “flame-profiler diff”"));
      else if (self->n_frames_added > MAX_FRAMES)
        flame_input_fail (input, FLAME_ERROR_TOO_LARGE,
                          _ ("its samples have more than the limit of %d frames"), MAX_FRAMES);
      else
        {
          if (__builtin_mul_overflow (sample->values[index], MAX (ns_per_value, 1), &raw.weight_ns))
            raw.weight_ns = G_MAXINT64;
          flame_import_add_sample (self->import, thread, &raw);
        }
      has_tags |= sample->n_tags > 0;
    }

  warn_of_measures (self, profile->measures[index], ns_per_value > 0);
  if (has_tags)
    flame_builder_add_warning (self->import->builder, _ ("%s: left out the tags of its samples"),
                               flame_input_get_name (input));
  if (get_text (self, profile->drop_frames_text)[0] != '\0')
    flame_builder_add_warning (self->import->builder,
                               _ ("%s: kept the frames that it asks pprof to hide"),
                               flame_input_get_name (input));

  flame_import_commit_samples (self->import, 0,
                               ns_per_value > 0 ? FLAME_WEIGHT_NS : FLAME_WEIGHT_COUNT);
}

static void
add_profile (FlameImport *import, const FlamePprofProfile *profile)
{
  FlameProfileInfo *info = flame_builder_get_info (import->builder);
  g_autoptr (GStringChunk) chunk = g_string_chunk_new (BLOCK_SIZE);
  g_autofree const char **texts = copy_texts (import->input, profile, chunk);
  g_autofree Run *runs = g_new0 (Run, profile->n_locations + 1);
  g_autoptr (GArray) frames = g_array_new (FALSE, FALSE, sizeof (guint32));
  Reader reader = { import, profile, texts, runs, frames };
  const char *path =
      profile->n_mappings > 0 ? get_text (&reader, profile->mappings[0]->path_text) : "";
  const char *slash = strrchr (path, '/');

  info->started_at_us = MAX (profile->started_at_ns, 0) / FLAME_NS_PER_US;
  info->duration_ns = profile->duration_ns;

  sort_items (profile->mappings, profile->n_mappings);
  sort_items (profile->functions, profile->n_functions);
  sort_items (profile->locations, profile->n_locations);
  add_samples (&reader, flame_import_add_next_thread (import, slash != NULL ? slash + 1 : path));
}

static gboolean
detect_pprof (FlameInput *input)
{
  return flame_protobuf_is_pprof (flame_input_peek (input, FLAME_HEAD_SIZE));
}

static FlameProfile *
read_pprof (FlameInput *input, GError **error)
{
  g_autoptr (GPtrArray) blocks = g_ptr_array_new_with_free_func (g_free);
  const FlamePprofProfile *profile = decode (input, blocks);
  g_auto (FlameImport) import = { 0 };

  flame_import_init (&import, input);
  import.is_binary = TRUE;
  if (profile != NULL)
    add_profile (&import, profile);
  return flame_import_finish (&import, error);
}

const FlameFormat flame_format_pprof = {
  .id = "pprof",
  .title = N_ ("pprof"),
  .suffixes = { ".pb.gz", ".pprof" },
  .detect = detect_pprof,
  .read = read_pprof,
  .write = flame_pprof_write,
};
