/* Splits an input into lines. */

#include "libflame/formats/flame-lines.h"

#include <glib/gi18n-lib.h>

/* A file has only one kind of line end, and the search for the other must not run far ahead. */
#define WINDOW_SIZE 256

static gsize
find_line_end (FlameSlice text)
{
  for (gsize at = 0; at < text.length; at += WINDOW_SIZE)
    {
      const char *start = text.data + at;
      gsize size = MIN (text.length - at, WINDOW_SIZE);
      const char *lf = memchr (start, '\n', size);
      const char *cr = memchr (start, '\r', lf != NULL ? (gsize) (lf - start) : size);

      if (cr != NULL || lf != NULL)
        return (cr != NULL ? cr : lf) - text.data;
    }

  return text.length;
}

gboolean
flame_slice_take_line (FlameSlice *text, FlameSlice *line)
{
  gsize length = find_line_end (*text);

  *line = (FlameSlice){ text->data, length };
  if (length + 1 < text->length && text->data[length] == '\r' && text->data[length + 1] == '\n')
    length++;

  length = MIN (length + 1, text->length);
  *text = (FlameSlice){ text->data + length, text->length - length };
  return text->length > 0;
}

gboolean
flame_input_read_line (FlameInput *input, gsize number, FlameSlice *line)
{
  for (gsize size = 1;;)
    {
      FlameSlice ahead = flame_input_peek (input, size);
      FlameSlice rest = ahead;
      gboolean is_last = ahead.length < size;
      gboolean is_whole = flame_slice_take_line (&rest, line) || is_last;

      if (ahead.length - rest.length > FLAME_MAX_TOKEN_SIZE)
        return flame_input_fail (input, FLAME_ERROR_TOO_LARGE,
                                 _ ("line %zu is longer than the limit of %d MiB"), number,
                                 FLAME_MAX_TOKEN_MIB);
      if (is_whole)
        {
          /* Where the file was cut, a number may have lost digits. */
          gboolean is_cut = is_last && ahead.length > 0 && flame_input_stops_short (input) &&
                            ahead.data[ahead.length - 1] != '\n';

          flame_input_skip (input, ahead.length - rest.length);
          return ahead.length > 0 && !is_cut && flame_input_check (input, NULL);
        }

      size = MIN (2 * ahead.length, FLAME_MAX_TOKEN_SIZE + 2);
    }
}
