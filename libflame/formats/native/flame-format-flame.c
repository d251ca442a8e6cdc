/* Reads .flame files, of every version. */

#include <glib/gi18n-lib.h>

#include "libflame/formats/flame-fields.h"
#include "libflame/formats/flame-registry.h"
#include "libflame/formats/io/flame-input.h"
#include "libflame/formats/native/flame-native.h"
#include "libflame/model/flame-builder.h"

/* What is left of the magic number after a transfer as text. */
#define MAGIC_STEM "\211FLAME"

/* GVariant answers with defaults where its data is damaged, so every index is checked here or by
 * the builder. */
typedef struct
{
  FlameInput *input;
  FlameBuilder *builder;
  GBytes *body;
  gsize next_event; /* an offset in the body */
  guint32 n_labels;
  guint32 last_stack;
  guint n_processes;
  guint n_threads;
} Reader;

typedef gboolean (*ItemFunc) (Reader *self, GVariant *entries, gpointer user_data);

static gboolean
fail (Reader *self, const char *key)
{
  return flame_input_fail (self->input, FLAME_ERROR_INVALID,
                           _ ("it is damaged: “%s” in its index makes no sense"), key);
}

/* Points into the body. */
static gconstpointer
get_column (GVariant *entries, const char *key, const char *type, gsize width, gsize *length)
{
  g_autofree char *array_type = g_strconcat ("a", type, NULL);
  g_autoptr (GVariant) column = g_variant_lookup_value (entries, key, G_VARIANT_TYPE (array_type));

  *length = 0;
  return column != NULL ? g_variant_get_fixed_array (column, length, width) : NULL;
}

static void
read_fields (GVariant *entries, const FlameField *fields, gpointer info)
{
  gint64 value;

  for (const FlameField *field = fields; field->key != NULL; field++)
    if (g_variant_lookup (entries, field->key, "x", &value))
      flame_field_set (field, info, value);
}

static gboolean
read_list (Reader *self, GVariant *entries, const char *key, ItemFunc read_item, gpointer user_data)
{
  g_autoptr (GVariant) list = g_variant_lookup_value (entries, key, G_VARIANT_TYPE ("aa{sv}"));
  gsize n_items = list != NULL ? g_variant_n_children (list) : 0;

  for (gsize i = 0; i < n_items; i++)
    {
      g_autoptr (GVariant) item = g_variant_get_child_value (list, i);

      if (!read_item (self, item, user_data) || !flame_input_check (self->input, NULL))
        return FALSE;
    }

  return TRUE;
}

static const char *
take_string (FlameSlice *text)
{
  const char *string = text->data;
  const char *end = text->length > 0 ? memchr (string, '\0', text->length) : NULL;

  if (end == NULL)
    return NULL;

  *text = (FlameSlice){ end + 1, text->length - (end + 1 - string) };
  return string;
}

static gboolean
read_labels (Reader *self, GVariant *entries)
{
  gsize n_labels;
  const FlameNativeLabel *labels =
      get_column (entries, "labels", FLAME_NATIVE_LABEL, sizeof *labels, &n_labels);
  FlameSlice text, full_names;

  full_names.data = get_column (entries, "full_names", "y", sizeof (char), &full_names.length);
  text.data = get_column (entries, "text", "y", sizeof (char), &text.length);
  for (gsize i = 0; i < n_labels; i++)
    {
      const char *name = take_string (&text);
      const char *file = take_string (&text);
      FlameLabel label = { name, file, labels[i].line, labels[i].flags, take_string (&full_names) };

      if (file == NULL || flame_builder_copy_label (self->builder, &label) != i + 1)
        return fail (self, "labels");
    }

  self->n_labels = n_labels + 1;
  return TRUE;
}

static gboolean
read_stacks (Reader *self, GVariant *entries)
{
  g_autoptr (GVariantIter) modules = NULL;
  FlameModule module;
  gsize n_modules = 0, n_frames, n_stacks;
  const FlameStackFrame *frames =
      get_column (entries, "frames", FLAME_NATIVE_FRAME, sizeof *frames, &n_frames);
  const FlameStack *stacks =
      get_column (entries, "stacks", FLAME_NATIVE_STACK, sizeof *stacks, &n_stacks);

  g_variant_lookup (entries, "modules", "a(ssuu)", &modules);
  while (modules != NULL && g_variant_iter_next (modules, "(&s&suu)", &module.path,
                                                 &module.build_id, &module.stamp, &module.state))
    if (flame_builder_copy_module (self->builder, &module) != ++n_modules)
      return fail (self, "modules");

  for (gsize i = 0; i < n_frames; i++)
    if (frames[i].module > n_modules || frames[i].label >= self->n_labels ||
        flame_builder_add_frame (self->builder, &frames[i]) != i + 1)
      return fail (self, "frames");

  for (gsize i = 0; i < n_stacks; i++)
    if (stacks[i].caller > i || stacks[i].frame > n_frames ||
        flame_builder_add_stack (self->builder, stacks[i].caller, stacks[i].frame) != i + 1)
      return fail (self, "stacks");

  self->last_stack = n_stacks;
  return TRUE;
}

static gboolean
read_process (Reader *self, GVariant *entries, gpointer user_data)
{
  FlameProcess process = { .name = "" };

  if (!g_variant_lookup (entries, "pid", "x", &process.pid))
    return fail (self, "processes");

  g_variant_lookup (entries, "name", "&s", &process.name);
  g_variant_lookup (entries, "problem_code", "u", &process.problem);
  g_variant_lookup (entries, "problem", "&s", &process.problem_text);
  flame_builder_set_process (self->builder, &process);
  return flame_input_check_threads (self->input, ++self->n_processes);
}

static gboolean
read_paths (Reader *self, GVariant *entries, FlameThreadBuilder *thread)
{
  gsize n_paths, n_flags;
  const guint32 *flags = get_column (entries, "path_flags", "u", sizeof *flags, &n_flags);
  const FlameNativePath *paths =
      get_column (entries, "paths", FLAME_NATIVE_PATH, sizeof *paths, &n_paths);

  for (gsize i = 0; i < n_paths; i++)
    {
      guint32 path = i + 1;

      if (paths[i].parent >= path || paths[i].label >= self->n_labels ||
          flame_thread_builder_add_path (thread, paths[i].parent, paths[i].label) != path)
        return fail (self, "paths");
      if (!flame_input_check_depth (self->input,
                                    flame_thread_builder_get_paths (thread, NULL)[path].depth))
        return FALSE;

      flame_thread_builder_set_tally (thread, path, &paths[i].tally);
      flame_thread_builder_set_path_flags (thread, path, i < n_flags ? flags[i] : 0);
    }

  return TRUE;
}

static GBytes *
take_events (Reader *self, guint64 n_events)
{
  gsize start = self->next_event;

  if (n_events > (g_bytes_get_size (self->body) - start) / sizeof (FlameEvent))
    return NULL;

  self->next_event += n_events * sizeof (FlameEvent);
  return g_bytes_new_from_bytes (self->body, start, self->next_event - start);
}

static gboolean
read_rows (Reader *self, GVariant *entries, FlameThreadBuilder *thread)
{
  gsize n_rows;
  const guint64 *lengths = get_column (entries, "rows", "t", sizeof *lengths, &n_rows);

  for (gsize i = 0; i < n_rows; i++)
    {
      g_autoptr (GBytes) scopes = take_events (self, lengths[i]);

      if (scopes == NULL || !flame_thread_builder_add_scopes (thread, scopes))
        return fail (self, "rows");
    }

  return TRUE;
}

static gboolean
read_track (Reader *self, const FlameNativeTrack *track, FlameThreadBuilder *thread)
{
  g_autoptr (GBytes) bytes = take_events (self, track->n_events);
  const FlameEvent *events;

  if (bytes == NULL)
    return FALSE;
  if (track->kind >= FLAME_N_TRACK_KINDS)
    return TRUE;

  events = g_bytes_get_data (bytes, NULL);
  for (gsize i = 0; i < track->n_events; i++)
    if (events[i].id >= self->n_labels ||
        !flame_thread_builder_add_event (thread, track->kind, &events[i]))
      return FALSE;

  return TRUE;
}

static gboolean
read_tracks (Reader *self, GVariant *entries, FlameThreadBuilder *thread)
{
  gsize n_tracks;
  const FlameNativeTrack *tracks =
      get_column (entries, "tracks", FLAME_NATIVE_TRACK, sizeof *tracks, &n_tracks);

  for (gsize i = 0; i < n_tracks; i++)
    if (!read_track (self, &tracks[i], thread))
      return fail (self, "tracks");

  return TRUE;
}

/* In version 1, each stall has its samples, and a stack is a run of labels. */
static gboolean
read_old_samples (Reader *self, GVariant *entries, FlameThreadBuilder *thread, gint64 time_ns)
{
  gsize n_samples, n_labels;
  const FlameNativeOldSample *samples =
      get_column (entries, "samples", FLAME_NATIVE_OLD_SAMPLE, sizeof *samples, &n_samples);
  const guint32 *labels = get_column (entries, "frames", "u", sizeof *labels, &n_labels);
  gsize n_used = 0; /* no two samples share a label, so a small file cannot cause much work */

  for (gsize i = 0; i < n_labels; i++)
    if (labels[i] >= self->n_labels)
      return FALSE;

  for (gsize i = 0; i < n_samples; i++)
    {
      FlameSample sample = { time_ns, samples[i].weight_ns, samples[i].path };
      gsize end = (gsize) samples[i].first_frame + samples[i].n_frames;

      if (end > n_labels || (n_used += samples[i].n_frames) > n_labels)
        return FALSE;
      for (gsize j = samples[i].first_frame; j < end; j++)
        sample.stack = flame_builder_add_named_stack (self->builder, sample.stack, labels[j]);
      if (!flame_thread_builder_add_sample (thread, &sample))
        return FALSE;
    }

  return TRUE;
}

static gboolean
fill_stall (FlameStall *stall, GVariant *entries)
{
  FlameEvent *event = &stall->event;
  gsize n_scopes;
  const FlameEvent *scopes =
      get_column (entries, "scopes", FLAME_NATIVE_EVENT, sizeof *scopes, &n_scopes);

  g_array_append_vals (stall->scopes, scopes, n_scopes);
  g_variant_lookup (entries, "n_iterations", "x", &stall->n_iterations);
  return g_variant_lookup (entries, "event", FLAME_NATIVE_EVENT, &event->start_ns, &event->end_ns,
                           &event->cpu_ns, NULL, &event->flags);
}

static gboolean
read_stall (Reader *self, GVariant *entries, gpointer thread)
{
  g_autoptr (FlameStall) stall = flame_stall_new ();

  return (fill_stall (stall, entries) && flame_thread_builder_add_stall (thread, stall) &&
          read_old_samples (self, entries, thread, stall->event.start_ns)) ||
         fail (self, "stalls");
}

static gboolean
read_startup (Reader *self, GVariant *entries, FlameThreadBuilder *thread)
{
  g_autoptr (GVariant) stored = g_variant_lookup_value (entries, "startup", G_VARIANT_TYPE_VARDICT);
  g_autoptr (FlameStall) startup = flame_stall_new ();

  return stored == NULL ||
         (fill_stall (startup, stored) && flame_thread_builder_set_startup (thread, startup)) ||
         fail (self, "startup");
}

static gboolean
read_samples (Reader *self,
              GVariant *entries,
              const char *key,
              FlameThreadBuilder *thread,
              gboolean (*add) (FlameThreadBuilder *, const FlameSample *))
{
  gsize n_samples;
  const FlameSample *samples =
      get_column (entries, key, FLAME_NATIVE_SAMPLE, sizeof *samples, &n_samples);

  for (gsize i = 0; i < n_samples; i++)
    if (samples[i].stack > self->last_stack ||
        (samples[i].state < FLAME_SAMPLE_BLOCKER && samples[i].outer_stack > samples[i].stack) ||
        !add (thread, &samples[i]))
      return fail (self, key);
  return TRUE;
}

static gboolean
read_thread (Reader *self, GVariant *entries, gpointer user_data)
{
  FlameThreadBuilder *thread;
  const char *name;
  gint64 pid, tid;

  if (!g_variant_lookup (entries, "pid", "x", &pid) ||
      !g_variant_lookup (entries, "tid", "x", &tid))
    return fail (self, "threads");

  thread = flame_builder_add_thread (self->builder, pid, tid);
  if (g_variant_lookup (entries, "name", "&s", &name))
    flame_thread_builder_set_name (thread, name);
  g_variant_lookup (entries, "is_main", "b", &flame_thread_builder_get_info (thread)->is_main);
  read_fields (entries, flame_thread_fields, flame_thread_builder_get_info (thread));

  return flame_input_check_threads (self->input, ++self->n_threads) &&
         read_paths (self, entries, thread) && read_rows (self, entries, thread) &&
         read_tracks (self, entries, thread) && read_startup (self, entries, thread) &&
         read_samples (self, entries, "samples", thread, flame_thread_builder_add_sample) &&
         read_samples (self, entries, "sample_totals", thread,
                       flame_thread_builder_add_to_totals) &&
         read_list (self, entries, "stalls", read_stall, thread);
}

/* What cannot be unpacked gives an empty index. */
static GBytes *
unpack_index (GBytes *body, const FlameNativeHeader *header)
{
  g_autoptr (GZlibDecompressor) zlib = g_zlib_decompressor_new (G_ZLIB_COMPRESSOR_FORMAT_ZLIB);
  char *data = g_malloc (header->unpacked_size);
  gsize size = flame_native_convert (zlib, g_bytes_get_data (body, NULL), header->index_size, data,
                                     header->unpacked_size);

  return g_bytes_new_take (data, size == header->unpacked_size ? size : 0);
}

static gboolean
read_index (Reader *self, const FlameNativeHeader *header)
{
  g_autoptr (GBytes) bytes = header->unpacked_size > 0
                                 ? unpack_index (self->body, header)
                                 : g_bytes_new_from_bytes (self->body, 0, header->index_size);
  g_autoptr (GVariant) entries =
      g_variant_ref_sink (g_variant_new_from_bytes (G_VARIANT_TYPE_VARDICT, bytes, FALSE));
  FlameProfileInfo *info = flame_builder_get_info (self->builder);

  self->next_event = flame_native_pad (header->index_size);
  if (!g_variant_lookup (entries, "flags", "u", &info->flags))
    return fail (self, "flags");
  read_fields (entries, flame_profile_fields, info);

  return read_labels (self, entries) && read_stacks (self, entries) &&
         read_list (self, entries, "processes", read_process, NULL) &&
         read_list (self, entries, "threads", read_thread, NULL) &&
         (self->next_event == g_bytes_get_size (self->body) || fail (self, "threads"));
}

static gboolean
read_header (FlameInput *input, FlameNativeHeader *header)
{
  FlameSlice text = flame_input_peek (input, sizeof *header);

  if (text.length < sizeof *header)
    return flame_input_fail (input, FLAME_ERROR_INVALID,
                             _ ("it is damaged: it ends at byte %zu, inside its header"),
                             text.length);

  memcpy (header, text.data, sizeof *header);
  flame_input_skip (input, sizeof *header);

  if (memcmp (header->magic, FLAME_NATIVE_MAGIC, sizeof header->magic) != 0)
    return flame_input_fail (input, FLAME_ERROR_INVALID,
                             _ ("it is damaged from byte 6 on, as if it had been copied as text"));
  if (GUINT32_SWAP_LE_BE (header->version) - 1 < FLAME_NATIVE_VERSION)
    return flame_input_fail (input, FLAME_ERROR_UNSUPPORTED,
                             _ ("it is from a machine with the other byte order; "
                                "convert it to .trace.json there"));
  if (header->version > FLAME_NATIVE_VERSION)
    return flame_input_fail (input, FLAME_ERROR_TOO_NEW,
                             _ ("it is in version %u of the .flame format, and this flame-profiler "
                                "reads up to version %d; use a newer one"),
                             header->version, FLAME_NATIVE_VERSION);
  if (header->version == 0 || header->unpacked_size > FLAME_NATIVE_MAX_UNPACKED_SIZE ||
      header->length > FLAME_MAX_INPUT_SIZE || header->index_size > header->length ||
      flame_native_pad (header->length) != header->length)
    return flame_input_fail (input, FLAME_ERROR_INVALID,
                             _ ("it is damaged: its header, up to byte %zu, makes no sense"),
                             sizeof *header);

  return TRUE;
}

static gboolean
check_body (FlameInput *input, const FlameNativeHeader *header, GBytes *body)
{
  gsize size = g_bytes_get_size (body);
  FlameChecksum checksum = { 0 };

  if (size < header->length)
    return flame_input_fail (input, FLAME_ERROR_INVALID,
                             _ ("it is damaged: it ends at byte %zu of %zu"), sizeof *header + size,
                             sizeof *header + (gsize) header->length);
  if (flame_input_peek (input, 1).length > 0)
    return flame_input_fail (input, FLAME_ERROR_INVALID,
                             _ ("it is damaged: it goes on after its end at byte %zu"),
                             sizeof *header + size);

  flame_checksum_add (&checksum, g_bytes_get_data (body, NULL), size);
  return memcmp (&checksum, &header->checksum, sizeof checksum) == 0 ||
         flame_input_fail (input, FLAME_ERROR_INVALID,
                           _ ("it is damaged: its content does not match its checksum"));
}

static gboolean
detect_flame (FlameInput *input)
{
  return flame_slice_has_prefix (flame_input_peek (input, strlen (MAGIC_STEM)), MAGIC_STEM);
}

static FlameProfile *
read_flame (FlameInput *input, GError **error)
{
  g_autoptr (FlameBuilder) builder = flame_builder_new ();
  FlameNativeHeader header = { 0 };

  if (read_header (input, &header))
    {
      g_autoptr (GBytes) body = flame_input_read_bytes (input, header.length);
      Reader reader = { input, builder, body };

      if (check_body (input, &header, body))
        read_index (&reader, &header);
    }

  return flame_input_check (input, error) ? flame_builder_build (builder) : NULL;
}

const FlameFormat flame_format_flame = {
  .id = "flame",
  .title = N_ ("Flame profile"),
  .suffixes = { ".flame" },
  .detect = detect_flame,
  .read = read_flame,
  .write = flame_native_write,
};
