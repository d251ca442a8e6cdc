/* Progress, cancelling and the first failure of one read or write. */

#include "libflame/formats/io/flame-file-state.h"

char *
flame_quote_path (const char *path)
{
  g_autofree char *shown = g_filename_display_name (path);

  for (char *c = shown; *c != '\0'; c++)
    if (g_ascii_iscntrl (*c))
      *c = '?';

  return g_strdup_printf ("“%s”", shown);
}

void
flame_file_state_init (FlameFileState *self, char *subject, const FlameMonitor *monitor)
{
  *self = (FlameFileState){ .subject = subject, .permille = -1 };
  if (monitor != NULL)
    self->monitor = *monitor;
}

void
flame_file_state_clear (FlameFileState *self)
{
  g_clear_pointer (&self->subject, g_free);
  g_clear_error (&self->error);
}

void
flame_file_state_fail (FlameFileState *self, FlameError code, const char *cause)
{
  if (self->error == NULL)
    self->error = g_error_new (FLAME_ERROR, code, "%s: %s", self->subject, cause);
}

gboolean
flame_file_state_advance (FlameFileState *self, guint64 n_done, guint64 n_total)
{
  if (self->monitor.progress != NULL && self->error == NULL)
    {
      double fraction = n_total > 0 ? MIN ((double) n_done / (double) n_total, 1) : -1;
      int permille = (int) (fraction * 1000);

      if (n_total == 0 || permille != self->permille)
        self->monitor.progress (fraction, self->monitor.progress_data);
      self->permille = permille;
    }

  return flame_file_state_check (self, NULL);
}

gboolean
flame_file_state_check (FlameFileState *self, GError **error)
{
  if (self->error == NULL && self->monitor.cancellable != NULL)
    g_cancellable_set_error_if_cancelled (self->monitor.cancellable, &self->error);

  if (self->error != NULL && error != NULL)
    g_propagate_error (error, g_error_copy (self->error));

  return self->error == NULL;
}
