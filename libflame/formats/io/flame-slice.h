#pragma once

#include <glib.h>

/* Bytes that belong to someone else, with no NUL after them. */
typedef struct
{
  const char *data;
  gsize length;
} FlameSlice;

static inline gboolean
flame_slice_is (FlameSlice self, const char *text)
{
  return self.length == strlen (text) && memcmp (self.data, text, self.length) == 0;
}

static inline gboolean
flame_slice_has_prefix (FlameSlice self, const char *prefix)
{
  return self.length >= strlen (prefix) && memcmp (self.data, prefix, strlen (prefix)) == 0;
}

/* A NUL would end the string early, so it becomes 0xff, which is later mended as bad UTF-8. */
static inline void
flame_slice_append_to (FlameSlice self, GString *string)
{
  gsize start = string->len;

  g_string_append_len (string, self.data, self.length);
  for (char *nul = string->str + start; (nul += strlen (nul)) < string->str + string->len;)
    *nul = '\xff';
}
