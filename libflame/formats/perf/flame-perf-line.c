/* Takes apart the lines of `perf script`, which neither quotes nor escapes anything. */

#include "libflame/formats/perf/flame-perf-line.h"

#include "libflame/formats/flame-lines.h"
#include "libflame/formats/io/flame-number.h"

#define SECOND_DECIMALS 9
#define MAX_HEX_DIGITS 16

static FlameSlice
take_first_word (FlameSlice *text)
{
  FlameSlice word = { text->data, 0 };

  while (word.length < text->length && !g_ascii_isspace (word.data[word.length]))
    word.length++;

  *text = flame_slice_trim ((FlameSlice){ word.data + word.length, text->length - word.length });
  return word;
}

static FlameSlice
take_last_word (FlameSlice *text)
{
  FlameSlice word = { text->data + text->length, 0 };

  for (; word.data > text->data && !g_ascii_isspace (word.data[-1]); word.length++)
    word.data--;

  *text = flame_slice_trim ((FlameSlice){ text->data, text->length - word.length });
  return word;
}

static gboolean
ends_in (FlameSlice text, char c)
{
  return text.length > 0 && text.data[text.length - 1] == c;
}

/* "14", or "12/14", after the command and perhaps before the CPU. */
static gboolean
parse_thread (FlameSlice text, FlamePerfHeader *header)
{
  FlameSlice word = take_last_word (&text);
  FlameSlice pid;
  const char *slash;

  if (ends_in (word, ']') && word.data[0] == '[')
    word = take_last_word (&text);

  pid = word;
  if ((slash = memchr (word.data, '/', word.length)) != NULL)
    {
      pid.length = slash - word.data;
      word = (FlameSlice){ slash + 1, word.length - pid.length - 1 };
    }

  header->command = text;
  header->has_pid = slash != NULL;
  return flame_slice_to_fixed (pid, 0, &header->pid) &&
         flame_slice_to_fixed (word, 0, &header->tid);
}

static void
parse_event (FlameSlice text, FlamePerfHeader *header)
{
  FlameSlice after_first = text;
  FlameSlice first = take_first_word (&after_first);
  FlameSlice after_second = after_first;
  FlameSlice second = take_first_word (&after_second);
  FlamePerfFrame frame;

  /* A number is the period if an event, an address or nothing follows. Otherwise it is an address.
   */
  if ((ends_in (second, ':') || second.length == 0 ||
       (flame_perf_parse_frame (second, &frame) && after_second.length > 0 &&
        after_second.data[0] != '(')) &&
      flame_slice_to_fixed (first, 0, &header->period) && header->period >= 0)
    {
      text = after_first;
      first = second;
      after_first = after_second;
    }
  else
    header->period = -1;

  header->event = (FlameSlice){ first.data, ends_in (first, ':') ? first.length - 1 : 0 };
  header->rest = ends_in (first, ':') ? after_first : text;
}

/* A command may hold spaces, digits and colons, so the search is for the time: the first number
 * with a point and a colon that comes after a thread's id. */
gboolean
flame_perf_parse_header (FlameSlice line, FlamePerfHeader *header)
{
  for (FlameSlice rest = line; rest.length > 0;)
    {
      FlameSlice word = take_first_word (&rest);

      if (ends_in (word, ':') && memchr (word.data, '.', word.length) != NULL &&
          flame_slice_to_fixed ((FlameSlice){ word.data, word.length - 1 }, SECOND_DECIMALS,
                                &header->time_ns) &&
          parse_thread (flame_slice_trim ((FlameSlice){ line.data, word.data - line.data }),
                        header))
        {
          parse_event (rest, header);
          return TRUE;
        }
    }

  return FALSE;
}

/* Takes " (/opt/app (deleted))" off @text. The brackets of "f(int)" follow no space. */
static FlameSlice
take_module (FlameSlice *text)
{
  FlameSlice whole = *text;
  gsize depth = 0;

  for (gsize at = ends_in (whole, ')') ? whole.length : 0; at-- > 0;)
    if (whole.data[at] == ')')
      depth++;
    else if (whole.data[at] == '(' && --depth == 0)
      {
        if (at > 0 && !g_ascii_isspace (whole.data[at - 1]))
          break;

        *text = flame_slice_trim ((FlameSlice){ whole.data, at });
        return (FlameSlice){ whole.data + at + 1, whole.length - at - 2 };
      }

  return (FlameSlice){ "", 0 };
}

static FlameSlice
drop_offset (FlameSlice function)
{
  gsize end = function.length;

  while (end > 0 && g_ascii_isxdigit (function.data[end - 1]))
    end--;
  if (end >= strlen ("+0x") && memcmp (function.data + end - 3, "+0x", 3) == 0)
    function.length = end - 3;
  return function;
}

gboolean
flame_perf_parse_frame (FlameSlice line, FlamePerfFrame *frame)
{
  FlameSlice address = take_first_word (&line);

  if (address.length == 0 || address.length > MAX_HEX_DIGITS)
    return FALSE;

  for (gsize i = 0; i < address.length; i++)
    if (!g_ascii_isxdigit (address.data[i]))
      return FALSE;

  frame->module = take_module (&line);
  frame->function = drop_offset (line);

  if (flame_slice_is (frame->module, "unknown") || flame_slice_is (frame->module, "[unknown]") ||
      flame_slice_is (frame->module, "inlined"))
    frame->module.length = 0;
  if (flame_slice_is (frame->function, "[unknown]"))
    frame->function.length = 0;
  return TRUE;
}
