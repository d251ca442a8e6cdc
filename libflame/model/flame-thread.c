/* The life of threads and stalls, which profiles share. */

#include "libflame/model/flame-thread.h"

#include "libflame/base/flame-bisect.h"
#include "libflame/base/flame-rc-box.h"

static void
flame_thread_clear (FlameThread *self)
{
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
  g_free (self->samples);
  g_free (self->sample_totals);
  g_clear_pointer (&self->startup, flame_stall_unref);
}

FLAME_DEFINE_RC_BOX (FlameThread, flame_thread);

static guint
count_samples_before (const FlameThread *self, gint64 time_ns)
{
  return FLAME_BISECT (i, 0, self->n_samples, self->samples[i].time_ns >= time_ns);
}

const FlameSample *
flame_thread_find_samples (const FlameThread *self, const FlameEvent *range, guint *n_samples)
{
  guint first = count_samples_before (self, range->start_ns);

  *n_samples = count_samples_before (self, range->end_ns) - first;
  return *n_samples > 0 ? &self->samples[first] : NULL;
}

static void
flame_stall_clear (FlameStall *self)
{
  g_array_unref (self->scopes);
}

FlameStall *
flame_stall_new (void)
{
  FlameStall *self = g_atomic_rc_box_new0 (FlameStall);

  self->scopes = g_array_new (FALSE, FALSE, sizeof (FlameEvent));
  return self;
}

FLAME_DEFINE_RC_BOX (FlameStall, flame_stall);
