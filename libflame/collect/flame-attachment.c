/* Starts, stops and collects another program's recording. */

#include "libflame/collect/flame-attachment.h"

#include <glib/gi18n-lib.h>
#include <unistd.h>

#include "libflame/base/flame-units.h"
#include "libflame/collect/flame-collector.h"
#include "libflame/flame-error.h"

struct _FlameAttachment
{
  FlameSession *session;
  int hold; /* see flame_session_hold() */

  GMutex lock;
  FlameCollector *collector;
};

FlameAttachment *
flame_attachment_new (const FlameProgram *program, GError **error)
{
  g_autoptr (FlameSession) session = flame_session_visit (program->directory);
  int hold = session != NULL ? flame_session_hold (session) : -1;
  FlameAttachment *self;

  if (hold < 0)
    {
      g_set_error (error, FLAME_ERROR, FLAME_ERROR_IO,
                   _ ("Cannot attach to process %d: its recording is gone."), program->pid);
      return NULL;
    }

  self = g_atomic_rc_box_new0 (FlameAttachment);
  self->session = g_steal_pointer (&session);
  self->hold = hold;
  self->collector = flame_collector_new (self->session);
  g_mutex_init (&self->lock);
  return self;
}

/* What a crash has left stays, for `recover`. */
static void
flame_attachment_release (FlameAttachment *self)
{
  flame_collector_free (self->collector);
  g_mutex_clear (&self->lock);

  close (self->hold);
  if (FLAME_LOAD (self->session->control->is_closed))
    flame_session_remove (self->session);
  flame_session_free (self->session);
}

FlameAttachment *
flame_attachment_ref (FlameAttachment *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
flame_attachment_unref (FlameAttachment *self)
{
  g_atomic_rc_box_release_full (self, (GDestroyNotify) flame_attachment_release);
}

guint64
flame_attachment_get_state (FlameAttachment *self)
{
  return FLAME_LOAD (self->session->control->state);
}

gboolean
flame_attachment_is_recording (FlameAttachment *self)
{
  return flame_state_is_recording (flame_attachment_get_state (self));
}

gboolean
flame_attachment_is_running (FlameAttachment *self)
{
  return flame_session_is_running (self->session);
}

void
flame_attachment_start (FlameAttachment *self)
{
  FLAME_STORE (self->session->control->sample_rate, FLAME_DEFAULT_SAMPLE_RATE);
  flame_control_start (self->session->control);
}

void
flame_attachment_stop (FlameAttachment *self)
{
  flame_control_stop (self->session->control);
}

void
flame_attachment_clear (FlameAttachment *self)
{
  flame_control_clear (self->session->control);
}

FlameProfile *
flame_attachment_collect (FlameAttachment *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return flame_collector_collect (self->collector, NULL);
}
