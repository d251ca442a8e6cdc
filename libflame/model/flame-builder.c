/* Gathers the names, stacks, processes and threads of a profile, and builds it. */

#include "libflame/model/flame-builder.h"

#include "libflame/model/flame-pool.h"

typedef struct
{
  FlameProcess process;
  GPtrArray *threads; /* FlameThreadBuilder */
} Process;

struct _FlameBuilder
{
  FlameProfileInfo info;

  /* Only ever added to, so profiles point into it; text_storage is the reference that they hold. */
  GStringChunk *text;
  GBytes *text_storage;

  FlamePool *labels;
  FlamePool *modules;
  FlamePool *frames;
  FlamePool *stacks;
  GHashTable *name_ids;

  GPtrArray *processes;
  GHashTable *process_of_pid;
  Process *main_process;
  GStrvBuilder *warnings;
};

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
  self->labels = flame_pool_new (offsetof (FlameLabel, name_id), sizeof (FlameLabel));
  self->modules = flame_pool_new (sizeof (FlameModule), sizeof (FlameModule));
  self->frames = flame_pool_new (sizeof (FlameStackFrame), sizeof (FlameStackFrame));
  self->stacks = flame_pool_new (sizeof (FlameStack), sizeof (FlameStack));
  self->name_ids = g_hash_table_new (NULL, NULL);
  self->processes = g_ptr_array_new_with_free_func (process_free);
  self->process_of_pid = g_hash_table_new (g_int64_hash, g_int64_equal);
  self->warnings = g_strv_builder_new ();

  *(FlameLabel *) flame_pool_get (self->labels, 0) = (FlameLabel){ "", "" };
  *(FlameModule *) flame_pool_get (self->modules, 0) = (FlameModule){ "", "" };
  g_hash_table_insert (self->name_ids, g_string_chunk_insert_const (self->text, ""), NULL);
  return self;
}

void
flame_builder_free (FlameBuilder *self)
{
  g_bytes_unref (self->text_storage);
  flame_pool_free (self->labels);
  flame_pool_free (self->modules);
  flame_pool_free (self->frames);
  flame_pool_free (self->stacks);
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
  g_autofree char *mended =
      text != NULL && !g_utf8_validate (text, -1, NULL) ? g_utf8_make_valid (text, -1) : NULL;

  return g_string_chunk_insert_const (self->text, mended ?: text ?: "");
}

guint32
flame_builder_add_label (FlameBuilder *self,
                         const char *name,
                         const char *file,
                         guint32 line,
                         FlameLabelFlags flags)
{
  return flame_builder_copy_label (self, &(FlameLabel){ name, file, line, flags });
}

guint32
flame_builder_copy_label (FlameBuilder *self, const FlameLabel *label)
{
  gboolean is_short = label->full_name != NULL && label->full_name[0] != '\0';
  FlameLabel key = { intern (self, label->name), intern (self, label->file), label->line,
                     label->flags, is_short ? intern (self, label->full_name) : NULL };
  guint n_labels = flame_pool_get_length (self->labels);
  gpointer name_id = GUINT_TO_POINTER (n_labels);
  guint32 id;

  if (key.name[0] == '\0' && key.file[0] == '\0' && key.line == 0 && key.flags == 0)
    return 0;
  if ((id = flame_pool_intern (self->labels, &key)) < n_labels)
    return id;

  if (!g_hash_table_lookup_extended (self->name_ids, key.name, NULL, &name_id))
    g_hash_table_insert (self->name_ids, (gpointer) key.name, name_id = GUINT_TO_POINTER (id));
  ((FlameLabel *) flame_pool_get (self->labels, id))->name_id = GPOINTER_TO_UINT (name_id);
  return id;
}

guint32
flame_builder_add_module (FlameBuilder *self, const char *path, const char *build_id)
{
  return flame_builder_copy_module (self, &(FlameModule){ path, build_id });
}

guint32
flame_builder_copy_module (FlameBuilder *self, const FlameModule *module)
{
  FlameModule key = { intern (self, module->path), intern (self, module->build_id), module->stamp,
                      module->state };

  return flame_pool_intern (self->modules, &key);
}

guint32
flame_builder_add_frame (FlameBuilder *self, const FlameStackFrame *frame)
{
  return flame_pool_intern (self->frames, frame);
}

guint32
flame_builder_add_stack (FlameBuilder *self, guint32 caller, guint32 frame)
{
  return flame_pool_intern (self->stacks, &(FlameStack){ caller, frame });
}

static const FlameLabel *
get_frame_label (FlameBuilder *self, guint32 frame)
{
  return flame_pool_get (self->labels,
                         ((FlameStackFrame *) flame_pool_get (self->frames, frame))->label);
}

guint32
flame_builder_add_native_stack (FlameBuilder *self, guint32 caller, guint32 frame)
{
  const FlameStack *stack = flame_pool_get (self->stacks, caller);
  const FlameLabel *outer = get_frame_label (self, stack->frame);
  const FlameLabel *inner = get_frame_label (self, frame);

  if (outer->name_id == inner->name_id &&
      (outer->flags & FLAME_LABEL_WRAPPER || inner->flags & ~outer->flags & FLAME_LABEL_PART))
    caller = stack->caller;
  return flame_builder_add_stack (self, caller, frame);
}

guint32
flame_builder_add_named_stack (FlameBuilder *self, guint32 caller, guint32 label)
{
  return flame_builder_add_stack (
      self, caller, flame_builder_add_frame (self, &(FlameStackFrame){ .label = label }));
}

void
flame_builder_copy_names (FlameBuilder *self, FlameProfile *profile)
{
  for (guint i = 1; i < profile->n_labels; i++)
    flame_builder_copy_label (self, &profile->labels[i]);
  for (guint i = 1; i < profile->n_modules; i++)
    flame_builder_copy_module (self, &profile->modules[i]);
  for (guint i = 1; i < profile->n_frames; i++)
    flame_builder_add_frame (self, &profile->frames[i]);
  for (guint i = 1; i < profile->n_stacks; i++)
    flame_pool_intern (self->stacks, &profile->stacks[i]);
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
  known->process.problem = process->problem_text != NULL
                               ? flame_problem_parse (process->problem_text)
                               : process->problem;
  known->process.problem_text =
      known->process.problem == FLAME_PROBLEM_FOREIGN ? intern (self, process->problem_text) : NULL;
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
get_thread_end (const FlameThread *thread)
{
  gint64 end_ns = 0;

  for (guint i = 0; i < thread->n_rows; i++)
    end_ns = MAX (end_ns, flame_series_get_end (thread->rows[i]));
  for (guint i = 0; i < thread->n_tracks; i++)
    end_ns = MAX (end_ns, flame_series_get_end (thread->tracks[i].events));
  for (guint i = 0; i < thread->n_stalls; i++)
    end_ns = MAX (end_ns, thread->stalls[i]->event.end_ns);
  return MAX (end_ns, thread->startup != NULL ? thread->startup->event.end_ns : 0);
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

static gconstpointer
share_pool (FlameProfile *profile, FlamePool *pool, guint *length)
{
  GBytes *copy = flame_pool_copy (pool);

  g_ptr_array_add (profile->storage, copy);
  *length = flame_pool_get_length (pool);
  return g_bytes_get_data (copy, NULL);
}

static void
add_work_labels (FlameBuilder *self, FlameProfile *profile)
{
#define ADD_LABEL(id, name) \
  profile->work_labels[FLAME_WORK_##id] = flame_builder_add_label (self, name, NULL, 0, 0);
  FLAME_FOR_EACH_WORK (ADD_LABEL)
#undef ADD_LABEL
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

  if (flame_pool_get_length (self->modules) > 1)
    add_work_labels (self, profile);

  profile->storage = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);
  g_ptr_array_add (profile->storage, g_bytes_ref (self->text_storage));
  profile->labels = share_pool (profile, self->labels, &profile->n_labels);
  profile->modules = share_pool (profile, self->modules, &profile->n_modules);
  profile->frames = share_pool (profile, self->frames, &profile->n_frames);
  profile->stacks = share_pool (profile, self->stacks, &profile->n_stacks);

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
