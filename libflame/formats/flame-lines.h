#pragma once

#include "libflame/formats/io/flame-input.h"

/* Lines end in LF, CR or CRLF, and come without their end. */

/* Takes a line off @text. Returns FALSE if @text may end inside it. */
gboolean flame_slice_take_line (FlameSlice *text, FlameSlice *line);

/* The next line, valid until the next call; or FALSE at the end, or after a failure. A line that is
 * too long fails the input, with its @number. */
gboolean flame_input_read_line (FlameInput *input, gsize number, FlameSlice *line);

static inline FlameSlice
flame_slice_trim (FlameSlice text)
{
  while (text.length > 0 && g_ascii_isspace (text.data[text.length - 1]))
    text.length--;
  for (; text.length > 0 && g_ascii_isspace (text.data[0]); text.length--)
    text.data++;
  return text;
}
