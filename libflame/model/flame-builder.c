#include "libflame/model/flame-builder.h"

typedef struct
{
  FlameProcess process;
  GPtrArray *threads; /* FlameThreadBuilder */
} Process;

typedef struct
{
  FlameLabel label;
  guint32 id;
} LabelKey;

struct _FlameBuilder
{
  FlameProfileInfo info;

  /* Only ever added to, so profiles point into it; text_storage is the reference that they hold. */
  GStringChunk *text;
  GBytes *text_storage;

  GArray *labels;
  GBytes *label_storage; /* a copy of them, for as long as it is up to date */
  GHashTable *label_keys;
  GHashTable *name_ids;

  GPtrArray *processes;
  GHashTable *process_of_pid;
  Process *main_process;
  GStrvBuilder *warnings;
};

static guint
label_key_hash (gconstpointer data)
{
  const FlameLabel *label = data;

  return (g_str_hash (label->name) * 31 + g_str_hash (label->file)) * 31 + label->line;
}

static gboolean
label_key_equal (gconstpointer a, gconstpointer b)
{
  const FlameLabel *first = a;
  const FlameLabel *second = b;

  return first->line == second->line && first->flags == second->flags &&
         g_str_equal (first->name, second->name) && g_str_equal (first->file, second->file);
}

static void
process_free (gpointer data)
{
  g_ptr_array_unref (((Process *) data)->threads);
  g_free (data);
}

FlameBuilder *
flame_builder_new (void)
{
  FlameBuilder *self = g_new0 (FlameBuilder, 1);

  self->text = g_string_chunk_new (4096);
  self->text_storage =
      g_bytes_new_with_free_func ("", 1, (GDestroyNotify) g_string_chunk_free, self->text);
  self->labels = g_array_new (FALSE, FALSE, sizeof (FlameLabel));
  self->label_keys = g_hash_table_new_full (label_key_hash, label_key_equal, g_free, NULL);
  self->name_ids = g_hash_table_new (NULL, NULL);
  self->processes = g_ptr_array_new_with_free_func (process_free);
  self->process_of_pid = g_hash_table_new (g_int64_hash, g_int64_equal);
  self->warnings = g_strv_builder_new ();

  flame_builder_add_label (self, "", NULL, 0, 0);
  return self;
}

void
flame_builder_free (FlameBuilder *self)
{
  g_bytes_unref (self->text_storage);
  g_array_unref (self->labels);
  g_bytes_unref (self->label_storage);
  g_hash_table_unref (self->label_keys);
  g_hash_table_unref (self->name_ids);
  g_hash_table_unref (self->process_of_pid);
  g_ptr_array_unref (self->processes);
  g_strv_builder_unref (self->warnings);
  g_free (self);
}

FlameProfileInfo *
flame_builder_get_info (FlameBuilder *self)
{
  return &self->info;
}

/* Equal text gives the same address. */
static const char *
intern (FlameBuilder *self, const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text != NULL ? text : "", -1);

  return g_string_chunk_insert_const (self->text, valid);
}

guint32
flame_builder_add_label (FlameBuilder *self,
                         const char *name,
                         const char *file,
                         guint32 line,
                         FlameLabelFlags flags)
{
  LabelKey key = { { name, file != NULL ? file : "", line, flags }, self->labels->len };
  const LabelKey *known = g_hash_table_lookup (self->label_keys, &key);
  gpointer name_id;

  if (known != NULL)
    return known->id;

  /* Mending may turn it into a label that is known. */
  key.label.name = intern (self, name);
  key.label.file = intern (self, file);
  known = g_hash_table_lookup (self->label_keys, &key);
  if (known != NULL)
    return known->id;

  if (!g_hash_table_lookup_extended (self->name_ids, key.label.name, NULL, &name_id))
    {
      name_id = GUINT_TO_POINTER (key.id);
      g_hash_table_insert (self->name_ids, (gpointer) key.label.name, name_id);
    }

  key.label.name_id = GPOINTER_TO_UINT (name_id);
  g_array_append_val (self->labels, key.label);
  g_hash_table_add (self->label_keys, g_memdup2 (&key, sizeof key));
  g_clear_pointer (&self->label_storage, g_bytes_unref);
  return key.id;
}

static Process *
ensure_process (FlameBuilder *self, gint64 pid)
{
  Process *process = g_hash_table_lookup (self->process_of_pid, &pid);

  if (process == NULL)
    {
      process = g_new0 (Process, 1);
      process->process = (FlameProcess){ .pid = pid, .name = "" };
      process->threads =
          g_ptr_array_new_with_free_func ((GDestroyNotify) flame_thread_builder_free);
      g_ptr_array_add (self->processes, process);
      g_hash_table_insert (self->process_of_pid, &process->process.pid, process);
    }
  return process;
}

void
flame_builder_set_process (FlameBuilder *self, const FlameProcess *process)
{
  Process *known = ensure_process (self, process->pid);

  known->process.name = intern (self, process->name);
  known->process.problem = process->problem != NULL ? intern (self, process->problem) : NULL;
  if (process->is_main && self->main_process == NULL)
    self->main_process = known;
}

FlameThreadBuilder *
flame_builder_add_thread (FlameBuilder *self, gint64 pid, gint64 tid)
{
  FlameThreadBuilder *thread = flame_thread_builder_new (pid, tid);

  g_ptr_array_add (ensure_process (self, pid)->threads, thread);
  return thread;
}

void
flame_builder_add_warning (FlameBuilder *self, const char *format, ...)
{
  g_autofree char *text = NULL;
  g_autofree char *valid = NULL;
  va_list arguments;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  valid = g_utf8_make_valid (text, -1);
  g_strv_builder_add (self->warnings, valid);
}

static gint64
get_series_end (const FlameSeries *series)
{
  const FlameEvent *last = flame_series_get_last (series);

  return last != NULL ? last->end_ns : 0;
}

static gint64
get_thread_end (const FlameThread *thread)
{
  gint64 end_ns = 0;

  for (guint i = 0; i < thread->n_rows; i++)
    end_ns = MAX (end_ns, get_series_end (thread->rows[i]));
  for (guint i = 0; i < thread->n_tracks; i++)
    end_ns = MAX (end_ns, get_series_end (thread->tracks[i].events));
  for (guint i = 0; i < thread->n_stalls; i++)
    end_ns = MAX (end_ns, thread->stalls[i]->event.end_ns);
  return end_ns;
}

static void
build_threads (const Process *process, gboolean is_main, FlameProfile *profile)
{
  for (guint i = 0; i < process->threads->len; i++)
    {
      FlameThreadBuilder *builder = g_ptr_array_index (process->threads, i);
      FlameThread *thread;

      if (!flame_thread_builder_get_info (builder)->is_main != !is_main)
        continue;

      thread = flame_thread_builder_build (builder);
      profile->threads[profile->n_threads++] = thread;
      profile->info.duration_ns = MAX (profile->info.duration_ns, get_thread_end (thread));
    }
}

static void
build_process (const Process *process, FlameProfile *profile)
{
  profile->processes[profile->n_processes] = process->process;
  profile->processes[profile->n_processes].is_main = profile->n_processes == 0;
  profile->n_processes++;

  build_threads (process, TRUE, profile);
  build_threads (process, FALSE, profile);
}

FlameProfile *
flame_builder_build (FlameBuilder *self)
{
  FlameProfile *profile = g_object_new (FLAME_TYPE_PROFILE, NULL);
  guint n_threads = 0;

  profile->info = self->info;
  profile->info.duration_ns = CLAMP (self->info.duration_ns, 0, FLAME_MAX_TIME_NS);
  profile->info.min_duration_ns = CLAMP (self->info.min_duration_ns, 0, FLAME_MAX_TIME_NS);
  profile->warnings = g_strv_builder_end (self->warnings);

  if (self->label_storage == NULL)
    self->label_storage = g_bytes_new (self->labels->data, self->labels->len * sizeof (FlameLabel));
  profile->text_storage = g_bytes_ref (self->text_storage);
  profile->label_storage = g_bytes_ref (self->label_storage);
  profile->labels = g_bytes_get_data (self->label_storage, NULL);
  profile->n_labels = self->labels->len;

  for (guint i = 0; i < self->processes->len; i++)
    n_threads += ((Process *) g_ptr_array_index (self->processes, i))->threads->len;
  profile->threads = g_new (FlameThread *, n_threads);
  profile->processes = g_new (FlameProcess, self->processes->len);

  if (self->main_process != NULL)
    build_process (self->main_process, profile);
  for (guint i = 0; i < self->processes->len; i++)
    if (g_ptr_array_index (self->processes, i) != self->main_process)
      build_process (g_ptr_array_index (self->processes, i), profile);

  return profile;
}
