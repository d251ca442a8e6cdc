/* Finds a format by its id, a file's name or a file's content, and reads or writes with it. */

#include "libflame/formats/flame-registry.h"

#include <glib/gi18n-lib.h>

#include "libflame/formats/flame-refusals.h"
#include "libflame/formats/io/flame-file-state.h"
#include "libflame/formats/io/flame-input.h"
#include "libflame/formats/io/flame-output.h"

#define ADDRESS_OF(id) &flame_format_##id,
#define NOTHING(id)

const FlameFormat *const flame_all_formats[] = { FLAME_FORMATS (ADDRESS_OF, ADDRESS_OF) NULL };

const FlameFormat *const *
flame_format_list (void)
{
  static const FlameFormat *const formats[] = { FLAME_FORMATS (ADDRESS_OF, NOTHING) NULL };

  return formats;
}

static char *
list_formats (gboolean by_suffix)
{
  GString *list = g_string_new (NULL);

  for (const FlameFormat *const *format = flame_format_list (); *format != NULL; format++)
    {
      if (list->len > 0)
        g_string_append (list, ", ");
      g_string_append (list, by_suffix ? (*format)->suffixes[0] : (*format)->id);
    }

  return g_string_free (list, FALSE);
}

const FlameFormat *
flame_format_for_id (const char *id, GError **error)
{
  const FlameFormat *const *format = flame_all_formats;
  g_autofree char *shown = NULL;
  g_autofree char *known = NULL;

  while (*format != NULL && g_ascii_strcasecmp ((*format)->id, id) != 0)
    format++;
  if (*format != NULL && (*format)->write != NULL)
    return *format;

  shown = flame_quote_path (id);
  known = list_formats (FALSE);
  g_set_error (error, FLAME_ERROR, FLAME_ERROR_UNKNOWN_FORMAT,
               *format != NULL ? _ ("%s can only be read; use one of %s")
                               : _ ("%s is not a format; use one of %s"),
               shown, known);
  return NULL;
}

/* The longest suffix wins, so that ".trace.json" comes before ".json". */
const FlameFormat *
flame_format_for_path (const char *path, GError **error)
{
  g_autofree char *lower = g_ascii_strdown (path, -1);
  g_autofree char *shown = NULL;
  g_autofree char *known = NULL;
  const FlameFormat *best = NULL;
  gsize best_length = 0;

  for (const FlameFormat *const *format = flame_format_list (); *format != NULL; format++)
    for (const char *const *suffix = (*format)->suffixes; *suffix != NULL; suffix++)
      if (g_str_has_suffix (lower, *suffix) && strlen (*suffix) > best_length)
        {
          best = *format;
          best_length = strlen (*suffix);
        }

  if (best != NULL)
    return best;

  shown = flame_quote_path (path);
  known = list_formats (TRUE);
  g_set_error (error, FLAME_ERROR, FLAME_ERROR_UNKNOWN_FORMAT,
               _ ("Cannot write %s: to tell the format, its name must end in one of %s"), shown,
               known);
  return NULL;
}

static const FlameFormat *
detect_format (FlameInput *input)
{
  g_autoptr (GString) readable = g_string_new (NULL);

  if (flame_input_peek (input, 1).length == 0)
    {
      flame_input_fail (input, FLAME_ERROR_UNKNOWN_FORMAT, _ ("it is empty"));
      return NULL;
    }

  if (flame_input_refuse_known (input))
    return NULL;

  for (const FlameFormat *const *format = flame_all_formats; *format != NULL; format++)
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
