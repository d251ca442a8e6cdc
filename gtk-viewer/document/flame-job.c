/* Shares the progress of work on another thread with the main thread, which may cancel it. */

#include "gtk-viewer/document/flame-job.h"

static void
set_fraction (double fraction, gpointer user_data)
{
  FlameJob *self = user_data;

  /* Orders nothing: it is only a figure to show. */
  g_atomic_int_set (&self->permille, (int) (fraction * 1000));
}

FlameJob *
flame_job_new (char *title)
{
  FlameJob *self = g_atomic_rc_box_new0 (FlameJob);

  self->title = title;
  self->monitor = (FlameMonitor){ g_cancellable_new (), set_fraction, self };
  self->permille = -1;
  return self;
}

FlameJob *
flame_job_ref (FlameJob *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_job (gpointer data)
{
  FlameJob *self = data;

  g_free (self->title);
  g_object_unref (self->monitor.cancellable);
}

void
flame_job_unref (FlameJob *self)
{
  g_atomic_rc_box_release_full (self, clear_job);
}

double
flame_job_get_fraction (FlameJob *self)
{
  return g_atomic_int_get (&self->permille) / 1000.0;
}
