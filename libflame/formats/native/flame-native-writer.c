/* Writes .flame files. */

#include "libflame/formats/flame-fields.h"
#include "libflame/formats/io/flame-output.h"
#include "libflame/formats/native/flame-native.h"

#define DICTIONARIES ((const GVariantType *) "aa{sv}")

/* A part of the file that already lies in memory, in one piece. */
typedef struct
{
  gconstpointer data;
  gsize size;
} Run;

static void
put (GVariantBuilder *entries, const char *key, GVariant *value)
{
  g_variant_builder_add (entries, "{sv}", key, value);
}

static void
put_array (GVariantBuilder *entries,
           const char *key,
           const char *type,
           gconstpointer items,
           gsize n_items,
           gsize size)
{
  put (entries, key, g_variant_new_fixed_array (G_VARIANT_TYPE (type), items, n_items, size));
}

static void
put_column (GVariantBuilder *entries, const char *key, const char *type, GArray *column)
{
  put_array (entries, key, type, column->data, column->len, g_array_get_element_size (column));
}

static void
put_fields (GVariantBuilder *entries, const FlameField *fields, gconstpointer info)
{
  for (const FlameField *field = fields; field->key != NULL; field++)
    put (entries, field->key, g_variant_new_int64 (flame_field_get (field, info)));
}

static void
put_labels (GVariantBuilder *entries, FlameProfile *profile)
{
  g_autoptr (GArray) labels = g_array_new (FALSE, FALSE, sizeof (FlameNativeLabel));
  g_autoptr (GArray) text = g_array_new (FALSE, FALSE, sizeof (char));
  g_autoptr (GArray) full_names = g_array_new (FALSE, FALSE, sizeof (char));

  for (guint i = 1; i < profile->n_labels; i++)
    {
      const FlameLabel *label = &profile->labels[i];
      FlameNativeLabel stored = { label->line, label->flags };
      const char *full_name = label->full_name ?: "";

      g_array_append_val (labels, stored);
      g_array_append_vals (text, label->name, strlen (label->name) + 1);
      g_array_append_vals (text, label->file, strlen (label->file) + 1);
      g_array_append_vals (full_names, full_name, strlen (full_name) + 1);
    }

  put_column (entries, "labels", FLAME_NATIVE_LABEL, labels);
  put_column (entries, "text", "y", text);
  if (full_names->len > labels->len)
    put_column (entries, "full_names", "y", full_names);
}

static void
put_stacks (GVariantBuilder *entries, FlameProfile *profile)
{
  GVariantBuilder modules = G_VARIANT_BUILDER_INIT ((const GVariantType *) "a(ssuu)");

  /* Each table begins with an empty item, which is left out. */
  if (profile->n_frames <= 1)
    return;

  for (guint i = 1; i < profile->n_modules; i++)
    g_variant_builder_add (&modules, "(ssuu)", profile->modules[i].path,
                           profile->modules[i].build_id, profile->modules[i].stamp,
                           profile->modules[i].state);
  put (entries, "modules", g_variant_builder_end (&modules));
  put_array (entries, "frames", FLAME_NATIVE_FRAME, profile->frames + 1, profile->n_frames - 1,
             sizeof (FlameStackFrame));
  put_array (entries, "stacks", FLAME_NATIVE_STACK, profile->stacks + 1, profile->n_stacks - 1,
             sizeof (FlameStack));
}

static GVariant *
describe_process (const FlameProcess *process)
{
  GVariantBuilder entries = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE_VARDICT);

  put (&entries, "pid", g_variant_new_int64 (process->pid));
  put (&entries, "name", g_variant_new_string (process->name));
  put (&entries, "problem_code", g_variant_new_uint32 (process->problem));
  if (process->problem_text != NULL)
    put (&entries, "problem", g_variant_new_string (process->problem_text));

  return g_variant_builder_end (&entries);
}

static GVariant *
describe_stall (const FlameStall *stall)
{
  GVariantBuilder entries = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE_VARDICT);
  const FlameEvent *event = &stall->event;

  put (&entries, "event",
       g_variant_new (FLAME_NATIVE_EVENT, event->start_ns, event->end_ns, event->cpu_ns, event->id,
                      event->flags));
  put (&entries, "n_iterations", g_variant_new_int64 (stall->n_iterations));
  put_column (&entries, "scopes", FLAME_NATIVE_EVENT, stall->scopes);
  return g_variant_builder_end (&entries);
}

static void
put_paths (GVariantBuilder *entries, const FlameThread *thread)
{
  g_autoptr (GArray) paths = g_array_new (FALSE, FALSE, sizeof (FlameNativePath));
  g_autoptr (GArray) flags = g_array_new (FALSE, FALSE, sizeof (guint32));

  for (guint i = FLAME_ROOT_PATH + 1; i < thread->n_paths; i++)
    {
      const FlamePath *path = &thread->paths[i];
      FlameNativePath stored = { path->parent, path->label, path->tally };

      g_array_append_val (paths, stored);
      g_array_append_val (flags, path->flags);
    }

  put_column (entries, "paths", FLAME_NATIVE_PATH, paths);
  put_column (entries, "path_flags", "u", flags);
}

static guint64
add_runs (GArray *runs, const FlameSeries *series)
{
  gsize length = flame_series_get_length (series);

  for (gsize i = 0, n_events; i < length; i += n_events)
    {
      Run run = { flame_series_get_run (series, i, &n_events) };

      run.size = n_events * sizeof (FlameEvent);
      g_array_append_val (runs, run);
    }

  return length;
}

static void
put_series (GVariantBuilder *entries, const FlameThread *thread, GArray *runs)
{
  g_autoptr (GArray) rows = g_array_new (FALSE, FALSE, sizeof (guint64));
  g_autoptr (GArray) tracks = g_array_new (FALSE, FALSE, sizeof (FlameNativeTrack));

  for (guint i = 0; i < thread->n_rows; i++)
    {
      guint64 n_events = add_runs (runs, thread->rows[i]);

      g_array_append_val (rows, n_events);
    }

  for (guint i = 0; i < thread->n_tracks; i++)
    {
      FlameNativeTrack track = { thread->tracks[i].kind,
                                 add_runs (runs, thread->tracks[i].events) };

      g_array_append_val (tracks, track);
    }

  put_column (entries, "rows", "t", rows);
  put_column (entries, "tracks", FLAME_NATIVE_TRACK, tracks);
}

static GVariant *
describe_thread (const FlameThread *thread, GArray *runs)
{
  GVariantBuilder entries = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE_VARDICT);
  GVariantBuilder stalls = G_VARIANT_BUILDER_INIT (DICTIONARIES);

  for (guint i = 0; i < thread->n_stalls; i++)
    g_variant_builder_add_value (&stalls, describe_stall (thread->stalls[i]));

  put (&entries, "pid", g_variant_new_int64 (thread->info.pid));
  put (&entries, "tid", g_variant_new_int64 (thread->info.tid));
  put (&entries, "name", g_variant_new_string (thread->name));
  put (&entries, "is_main", g_variant_new_boolean (thread->info.is_main));
  put_fields (&entries, flame_thread_fields, &thread->info);
  put_paths (&entries, thread);
  put_series (&entries, thread, runs);
  put_array (&entries, "samples", FLAME_NATIVE_SAMPLE, thread->samples, thread->n_samples,
             sizeof (FlameSample));
  put_array (&entries, "sample_totals", FLAME_NATIVE_SAMPLE, thread->sample_totals,
             thread->n_sample_totals, sizeof (FlameSample));
  if (thread->startup != NULL)
    put (&entries, "startup", describe_stall (thread->startup));
  put (&entries, "stalls", g_variant_builder_end (&stalls));
  return g_variant_builder_end (&entries);
}

/* Also lists the runs that must follow the index. */
static GVariant *
describe_profile (FlameProfile *profile, GArray *runs)
{
  GVariantBuilder entries = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE_VARDICT);
  GVariantBuilder processes = G_VARIANT_BUILDER_INIT (DICTIONARIES);
  GVariantBuilder threads = G_VARIANT_BUILDER_INIT (DICTIONARIES);

  for (guint i = 0; i < profile->n_processes; i++)
    g_variant_builder_add_value (&processes, describe_process (&profile->processes[i]));
  for (guint i = 0; i < profile->n_threads; i++)
    g_variant_builder_add_value (&threads, describe_thread (profile->threads[i], runs));

  put (&entries, "flags", g_variant_new_uint32 (profile->info.flags));
  put_fields (&entries, flame_profile_fields, &profile->info);
  put_labels (&entries, profile);
  put_stacks (&entries, profile);
  put (&entries, "processes", g_variant_builder_end (&processes));
  put (&entries, "threads", g_variant_builder_end (&threads));
  return g_variant_ref_sink (g_variant_builder_end (&entries));
}

/* Gives the index as it is stored, and tells the header its sizes. */
static char *
store_index (GVariant *index, FlameNativeHeader *header)
{
  g_autoptr (GZlibCompressor) zlib = g_zlib_compressor_new (G_ZLIB_COMPRESSOR_FORMAT_ZLIB, 1);
  gsize size = g_variant_get_size (index);
  char *stored = g_malloc0 (flame_native_pad (size));

  if (size <= FLAME_NATIVE_MAX_UNPACKED_SIZE)
    header->index_size =
        flame_native_convert (zlib, g_variant_get_data (index), size, stored, size);

  if (header->index_size > 0)
    header->unpacked_size = size;
  else
    {
      header->index_size = size;
      g_variant_store (index, stored);
    }

  return stored;
}

void
flame_native_write (FlameProfile *profile, const FlameWriteOptions *options, FlameOutput *output)
{
  g_autoptr (GArray) runs = g_array_new (FALSE, FALSE, sizeof (Run));
  g_autoptr (GVariant) index = describe_profile (profile, runs);
  FlameNativeHeader header = { .version = FLAME_NATIVE_VERSION };
  g_autofree char *stored = store_index (index, &header);

  memcpy (header.magic, FLAME_NATIVE_MAGIC, sizeof header.magic);
  g_array_prepend_val (runs, ((Run){ stored, flame_native_pad (header.index_size) }));

  /* The header comes first, and a pipe cannot be rewound: go through the runs twice. */
  for (guint i = 0; i < runs->len; i++)
    {
      const Run *run = &g_array_index (runs, Run, i);

      header.length += run->size;
      flame_checksum_add (&header.checksum, run->data, run->size);
    }

  flame_output_write (output, &header, sizeof header);
  for (guint i = 0; i < runs->len && flame_output_progress (output, i, runs->len); i++)
    flame_output_write (output, g_array_index (runs, Run, i).data,
                        g_array_index (runs, Run, i).size);
}
