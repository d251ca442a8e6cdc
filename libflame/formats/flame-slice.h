#pragma once

#include <glib.h>

/* Bytes that belong to someone else, with no NUL after them. */
typedef struct
{
  const char *data;
  gsize length;
} FlameText;

static inline gboolean
flame_text_is (FlameText self, const char *text)
{
  return self.length == strlen (text) && memcmp (self.data, text, self.length) == 0;
}

static inline gboolean
flame_text_has_prefix (FlameText self, const char *prefix)
{
  return self.length >= strlen (prefix) && memcmp (self.data, prefix, strlen (prefix)) == 0;
}

/* A NUL, which would hide the rest, becomes a byte that is mended like any bad UTF-8. */
static inline void
flame_text_append_to (FlameText self, GString *string)
{
  gsize start = string->len;

  g_string_append_len (string, self.data, self.length);
  for (char *nul = string->str + start; (nul += strlen (nul)) < string->str + string->len;)
    *nul = '\xff';
}
