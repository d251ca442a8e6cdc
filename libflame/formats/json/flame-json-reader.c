/* Lets a format pull values out of JSON one at a time, with no tree in memory. */

#include "libflame/formats/json/flame-json-reader.h"

#include "libflame/formats/io/flame-number.h"

static gsize
skip_spaces (FlameSlice text, gsize at)
{
  while (at < text.length && g_ascii_isspace (text.data[at]))
    at++;
  return at;
}

/* More than the first bracket counts: folded stacks may begin with "[SLOT]" or "{closure}". */
gboolean
flame_json_begins (FlameSlice head)
{
  gsize first = skip_spaces (head, 0);
  gsize second = skip_spaces (head, first + 1);

  if (first == head.length || (head.data[first] != '{' && head.data[first] != '['))
    return FALSE;

  return second == head.length ||
         (head.data[second] != '\0' &&
          strchr (head.data[first] == '{' ? "\"}" : "\"{[]", head.data[second]) != NULL);
}

static gsize
find_closing_quote (FlameSlice text, gsize at)
{
  while (at < text.length && text.data[at] != '"')
    at += text.data[at] == '\\' ? 2 : 1;
  return MIN (at, text.length);
}

gboolean
flame_json_detect_member (FlameInput *input, const char *name)
{
  FlameSlice head = flame_input_peek (input, FLAME_HEAD_SIZE);
  int depth = 0;

  if (!flame_json_begins (head) || head.data[skip_spaces (head, 0)] != '{')
    return FALSE;

  for (gsize at = 0; at < head.length; at++)
    if (head.data[at] == '"')
      {
        gsize start = at + 1;
        gsize after;

        at = find_closing_quote (head, start);
        after = skip_spaces (head, at + 1);
        if (depth == 1 && after < head.length && head.data[after] == ':' &&
            flame_slice_is ((FlameSlice){ head.data + start, at - start }, name))
          return TRUE;
      }
    else
      depth += (head.data[at] == '{') - (head.data[at] == '}');

  return FALSE;
}

void
flame_json_skip (FlameJsonReader *self)
{
  guint depth = 0;

  do
    {
      FlameJsonType type = flame_json_peek (self);

      if (type == FLAME_JSON_END || (type == FLAME_JSON_CLOSE && depth == 0))
        return;

      depth += (type == FLAME_JSON_OBJECT || type == FLAME_JSON_ARRAY) - (type == FLAME_JSON_CLOSE);
      self->next++;
    }
  while (depth > 0);
}

gboolean
flame_json_enter (FlameJsonReader *self, FlameJsonType type)
{
  if (flame_json_peek (self) != type)
    {
      flame_json_skip (self);
      return FALSE;
    }

  self->next++;
  return TRUE;
}

gboolean
flame_json_fixed (FlameJsonReader *self, guint n_decimals, gint64 *value)
{
  FlameSlice text;

  return flame_json_text (self, &text) && flame_slice_to_fixed (text, n_decimals, value);
}

gboolean
flame_json_double (FlameJsonReader *self, double *value)
{
  FlameSlice text;

  return flame_json_text (self, &text) && flame_slice_to_double (text, value);
}

gboolean
flame_json_string (FlameJsonReader *self, GString *value)
{
  FlameSlice text;

  if (!flame_json_text (self, &text))
    return FALSE;

  flame_slice_append_to (text, g_string_truncate (value, 0));
  return TRUE;
}
