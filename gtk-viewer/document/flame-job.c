/* Shares the progress of work on another thread with the main thread, which may cancel it. */

#include "gtk-viewer/document/flame-job.h"

#include "libflame/base/flame-rc-box.h"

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

static void
flame_job_clear (FlameJob *self)
{
  g_free (self->title);
  g_object_unref (self->monitor.cancellable);
}

FLAME_DEFINE_RC_BOX (FlameJob, flame_job);

double
flame_job_get_fraction (FlameJob *self)
{
  return g_atomic_int_get (&self->permille) / 1000.0;
}
