/* What the parts of a reader share: the threads, and the ends of what is still open. */

#include "libflame/collect/flame-reader-private.h"

FlameReaderThread *
flame_reader_get_thread (FlameReader *self, guint32 index)
{
  if (index < self->threads->len)
    return &g_array_index (self->threads, FlameReaderThread, index);

  /* In a live process, it may just have begun. */
  self->file.is_damaged |= !self->is_alive;
  return NULL;
}

FlameThreadBuilder *
flame_reader_get_main_builder (FlameReader *self)
{
  if (self->main_thread == NULL)
    {
      self->main_thread = flame_builder_add_thread (self->builder, self->pid, self->pid);
      flame_thread_builder_set_name (self->main_thread, "main");
      flame_thread_builder_get_info (self->main_thread)->is_main = TRUE;
      self->has_content = TRUE;
    }
  return self->main_thread;
}

static gboolean
is_main_thread (FlameReader *self, const FlameReaderThread *thread)
{
  for (guint i = 0; i < self->threads->len && self->main_thread != NULL; i++)
    if (g_array_index (self->threads, FlameReaderThread, i).builder == self->main_thread)
      return FALSE;
  return thread->stored.tid == self->pid;
}

FlameThreadBuilder *
flame_reader_get_builder (FlameReader *self, FlameReaderThread *thread)
{
  if (thread->builder == NULL)
    thread->builder = is_main_thread (self, thread)
                          ? flame_reader_get_main_builder (self)
                          : flame_builder_add_thread (self->builder, self->pid, thread->stored.tid);
  self->has_content = TRUE;
  return thread->builder;
}

guint64
flame_reader_find_end (FlameReader *self, FlameState state, FlameEventFlags *flags)
{
  const FlameControl *control = &self->moment->control;
  guint64 stop = flame_control_get_stop (control, state);

  if (state < control->state && stop <= self->end)
    {
      *flags = FLAME_EVENT_CUT;
      return stop;
    }

  *flags = self->end_flags;
  return self->end;
}
