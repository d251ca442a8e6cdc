/* Reads a profile in the format that its content shows, or writes it in a chosen one. */

#include <glib/gi18n-lib.h>

#include "libflame/formats/io/flame-input.h"
#include "libflame/formats/io/flame-output.h"

static const FlameFormat *
detect_format (FlameInput *input)
{
  g_autoptr (GString) readable = g_string_new (NULL);

  if (flame_input_peek (input, 1).length == 0)
    {
      flame_input_fail (input, FLAME_ERROR_UNKNOWN_FORMAT, _ ("it is empty"));
      return NULL;
    }

  for (const FlameFormat *const *format = flame_format_list (); *format != NULL; format++)
    if ((*format)->detect != NULL)
      {
        if ((*format)->detect (input))
          return *format;
        g_string_append_printf (readable, "%s%s", readable->len > 0 ? ", " : "", (*format)->id);
      }

  flame_input_fail (input, FLAME_ERROR_UNKNOWN_FORMAT,
                    _ ("from line 1 on, it is in none of the formats that can be read (%s)"),
                    readable->str);
  return NULL;
}

FlameProfile *
flame_profile_read (const char *path, const FlameMonitor *monitor, GError **error)
{
  g_autoptr (FlameInput) input = flame_input_open (path, monitor);
  const FlameFormat *format = detect_format (input);

  return flame_input_check (input, error) && format != NULL ? format->read (input, error) : NULL;
}

gboolean
flame_profile_write (FlameProfile *self,
                     const char *path,
                     const FlameFormat *format,
                     const FlameWriteOptions *options,
                     const FlameMonitor *monitor,
                     GError **error)
{
  static const FlameWriteOptions defaults = FLAME_WRITE_OPTIONS_INIT;
  g_autoptr (FlameOutput) output = NULL;

  if (format == NULL)
    format = flame_format_for_path (path, error);
  if (format == NULL)
    return FALSE;

  output = flame_output_open (path, monitor, error);
  if (output == NULL)
    return FALSE;

  format->write (self, options != NULL ? options : &defaults, output);
  return flame_output_finish (output, error);
}
