/* The buffer that writers print to. It remembers the first failure, so that they need not. */

#include "libflame/formats/io/flame-output.h"

#include <glib/gi18n-lib.h>

#include "libflame/analysis/flame-text.h"
#include "libflame/base/flame-write.h"
#include "libflame/formats/io/flame-destination.h"
#include "libflame/formats/io/flame-file-state.h"

#define BUFFER_SIZE (64 * 1024)
#define MAX_DECIMALS 18

struct _FlameOutput
{
  FlameFileState state;
  FlameDestination destination;
  gsize n_scopes_done;
  gsize n_scopes;
  gsize n_buffered;
  char buffer[BUFFER_SIZE];
};

static void
note_errno (FlameOutput *self, int failure)
{
  if (failure != 0)
    flame_file_state_fail (&self->state, FLAME_ERROR_IO, g_strerror (failure));
}

static void
write_through (FlameOutput *self, gconstpointer data, gsize size)
{
  if (flame_file_state_check (&self->state, NULL))
    note_errno (self, flame_write_all (self->destination.fd, data, size));
}

static void
flush (FlameOutput *self)
{
  write_through (self, self->buffer, self->n_buffered);
  self->n_buffered = 0;
}

FlameOutput *
flame_output_open (const char *path, const FlameMonitor *monitor, GError **error)
{
  g_autoptr (FlameOutput) self = g_new0 (FlameOutput, 1);
  g_autofree char *name =
      g_str_equal (path, "-") ? g_strdup (_ ("standard output")) : flame_quote_path (path);

  flame_file_state_init (&self->state, g_strdup_printf (_ ("Cannot write %s"), name), monitor);
  note_errno (self, flame_destination_open (&self->destination, path));

  return flame_file_state_check (&self->state, error) ? g_steal_pointer (&self) : NULL;
}

gboolean
flame_output_finish (FlameOutput *self, GError **error)
{
  flush (self);
  if (!flame_file_state_advance (&self->state, 1, 1))
    return flame_file_state_check (&self->state, error);

  /* From here on it is too late to cancel. */
  self->state.monitor.cancellable = NULL;
  note_errno (self, flame_destination_commit (&self->destination));
  return flame_file_state_check (&self->state, error);
}

void
flame_output_free (FlameOutput *self)
{
  flame_destination_clear (&self->destination);
  flame_file_state_clear (&self->state);
  g_free (self);
}

void
flame_output_write (FlameOutput *self, gconstpointer data, gsize size)
{
  if (size > BUFFER_SIZE - self->n_buffered)
    flush (self);

  if (size > BUFFER_SIZE)
    write_through (self, data, size);
  else if (size > 0)
    {
      memcpy (self->buffer + self->n_buffered, data, size);
      self->n_buffered += size;
    }
}

void
flame_output_text (FlameOutput *self, const char *text)
{
  flame_output_write (self, text, strlen (text));
}

void
flame_output_int (FlameOutput *self, gint64 value)
{
  flame_output_decimal (self, value, 0);
}

void
flame_output_decimal (FlameOutput *self, gint64 value, guint n_decimals)
{
  char text[sizeof "-0.9223372036854775808"];
  char *end = text + sizeof text;
  char *start = end;
  guint64 rest = value < 0 ? -(guint64) value : (guint64) value;

  g_assert (n_decimals <= MAX_DECIMALS);

  for (; n_decimals > 0; n_decimals--, rest /= 10)
    if (start != end || rest % 10 != 0)
      *--start = '0' + rest % 10;
  if (start != end)
    *--start = '.';

  do
    *--start = '0' + rest % 10;
  while ((rest /= 10) > 0);
  if (value < 0)
    *--start = '-';

  flame_output_write (self, start, end - start);
}

void
flame_output_printf (FlameOutput *self, const char *format, ...)
{
  g_autofree char *text = FLAME_FORMAT_ARGUMENTS (format);

  flame_output_text (self, text);
}

void
flame_output_fail (FlameOutput *self, FlameError code, const char *cause)
{
  flame_file_state_fail (&self->state, code, cause);
}

gboolean
flame_output_progress (FlameOutput *self, gsize n_done, gsize n_total)
{
  return flame_file_state_advance (&self->state, n_done, n_total);
}

gboolean
flame_output_count_scope (FlameOutput *self, FlameProfile *profile)
{
  for (guint i = 0; self->n_scopes_done == 0 && i < profile->n_threads; i++)
    for (guint row = 0; row < profile->threads[i]->n_rows; row++)
      self->n_scopes += flame_series_get_length (profile->threads[i]->rows[row]);

  return flame_output_progress (self, self->n_scopes_done++, self->n_scopes);
}
