#include "libflame/model/flame-thread.h"

static void
thread_clear (gpointer data)
{
  FlameThread *self = data;

  for (guint i = 0; i < self->n_rows; i++)
    flame_series_free (self->rows[i]);
  for (guint i = 0; i < self->n_tracks; i++)
    flame_series_free (self->tracks[i].events);
  for (guint i = 0; i < self->n_stalls; i++)
    flame_stall_unref (self->stalls[i]);

  g_free (self->name);
  g_free (self->paths);
  g_free (self->rows);
  g_free (self->tracks);
  g_free (self->stalls);
}

FlameThread *
flame_thread_ref (FlameThread *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
flame_thread_unref (FlameThread *self)
{
  g_atomic_rc_box_release_full (self, thread_clear);
}

static void
stall_clear (gpointer data)
{
  FlameStall *self = data;

  g_array_unref (self->scopes);
  g_array_unref (self->samples);
  g_array_unref (self->frames);
}

FlameStall *
flame_stall_new (void)
{
  FlameStall *self = g_atomic_rc_box_new0 (FlameStall);

  self->scopes = g_array_new (FALSE, FALSE, sizeof (FlameEvent));
  self->samples = g_array_new (FALSE, FALSE, sizeof (FlameSample));
  self->frames = g_array_new (FALSE, FALSE, sizeof (guint32));
  return self;
}

FlameStall *
flame_stall_ref (FlameStall *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
flame_stall_unref (FlameStall *self)
{
  g_atomic_rc_box_release_full (self, stall_clear);
}
