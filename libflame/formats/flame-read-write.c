/* Reads a profile in the format that its content shows, or writes it in a chosen one. */

#include <glib/gi18n-lib.h>

#include "libflame/base/flame-message.h"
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

/**
 * flame_profile_load:
 * @path: (type filename): the file to read
 * @error: return location for an error in the %FLAME_ERROR domain
 *
 * Reads a profile: a `.flame` file, Big Flame Graph JSON, Trace Event JSON, a speedscope file or
 * folded stacks. The format is recognised by the content, which may be gzipped.
 *
 * Lines or events that make no sense in an otherwise good file are skipped, with a warning on
 * standard error. This works on any thread, whether or not the profiler is on.
 *
 * Returns: (transfer full): the profile, or %NULL with @error set
 */
FlameProfile *
flame_profile_load (const char *path, GError **error)
{
  FlameProfile *self;

  g_return_val_if_fail (path != NULL, NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  /* Only to the command is "-" standard input. */
  self = flame_profile_read (g_str_equal (path, "-") ? "./-" : path, NULL, error);

  for (guint i = 0; self != NULL && self->warnings != NULL && self->warnings[i] != NULL; i++)
    flame_message ("%s", self->warnings[i]);

  return self;
}

/**
 * flame_profile_save:
 * @self: a profile
 * @path: (type filename): the file to write
 * @error: return location for an error in the %FLAME_ERROR domain
 *
 * Writes a profile in the format that the end of @path implies: `.flame`, which loses nothing,
 * `.bfg.json` or `.json`, `.trace.json`, `.speedscope.json`, `.folded`, `.callgrind`, `.prof`,
 * `.dot`, `.png`, `.html`, `.svg`, `.txt` or `.log`.
 *
 * The file appears whole or not at all: after a failure, one that was there before is as it was.
 * This works on any thread.
 *
 * Returns: %TRUE if the file was written, or %FALSE with @error set
 */
gboolean
flame_profile_save (FlameProfile *self, const char *path, GError **error)
{
  g_return_val_if_fail (FLAME_IS_PROFILE (self), FALSE);
  g_return_val_if_fail (path != NULL, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  return flame_profile_write (self, path, NULL, NULL, NULL, error);
}
