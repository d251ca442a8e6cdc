#include "libflame/model/flame-profile-private.h"

/**
 * FlameProfile:
 *
 * What was recorded: the scopes, marks and stalls of every thread and process.
 *
 * A profile never changes, so any thread may use it. Get one from [func@Flame.collect] or
 * [func@Flame.Profile.load].
 */
G_DEFINE_FINAL_TYPE (FlameProfile, flame_profile, G_TYPE_OBJECT)

static void
flame_profile_finalize (GObject *object)
{
  FlameProfile *self = FLAME_PROFILE (object);

  for (guint i = 0; i < self->n_threads; i++)
    flame_thread_unref (self->threads[i]);

  g_free (self->threads);
  g_free (self->processes);
  g_strfreev (self->warnings);
  g_bytes_unref (self->label_storage);
  g_bytes_unref (self->text_storage);

  G_OBJECT_CLASS (flame_profile_parent_class)->finalize (object);
}

static void
flame_profile_class_init (FlameProfileClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = flame_profile_finalize;
}

/* A binding can call g_object_new() itself, and then gets an empty profile. */
static void
flame_profile_init (FlameProfile *self)
{
  static const FlameLabel empty_label = { "", "" };

  self->labels = &empty_label;
  self->n_labels = 1;
}

const char *
flame_profile_get_program (FlameProfile *self)
{
  return self->n_processes > 0 ? self->processes[0].name : "";
}

const FlameProcess *
flame_profile_find_process (FlameProfile *self, gint64 pid)
{
  for (guint i = 0; i < self->n_processes; i++)
    if (self->processes[i].pid == pid)
      return &self->processes[i];
  return NULL;
}

const FlameThread *
flame_profile_get_main_thread (FlameProfile *self)
{
  for (guint i = 0; i < self->n_threads; i++)
    if (self->threads[i]->n_paths > 1)
      return self->threads[i];
  return NULL;
}

FlameProfile *
flame_profile_filter (FlameProfile *self, FlameThreadFilter filter, gpointer user_data)
{
  FlameProfile *part = g_object_new (FLAME_TYPE_PROFILE, NULL);
  guint next = 0;

  part->info = self->info;
  part->labels = self->labels;
  part->n_labels = self->n_labels;
  part->warnings = g_strdupv (self->warnings);
  part->label_storage = self->label_storage != NULL ? g_bytes_ref (self->label_storage) : NULL;
  part->text_storage = self->text_storage != NULL ? g_bytes_ref (self->text_storage) : NULL;
  part->processes = g_new (FlameProcess, self->n_processes);
  part->threads = g_new (FlameThread *, self->n_threads);

  for (guint i = 0; i < self->n_processes; i++)
    {
      const FlameProcess *process = &self->processes[i];
      guint first = next;
      guint n_before = part->n_threads;

      for (; next < self->n_threads && self->threads[next]->info.pid == process->pid; next++)
        if (filter (process, self->threads[next], user_data))
          part->threads[part->n_threads++] = flame_thread_ref (self->threads[next]);

      if (next > first ? part->n_threads > n_before : filter (process, NULL, user_data))
        part->processes[part->n_processes++] = *process;
    }
  return part;
}
