#include "libflame/analysis/flame-text.h"

#include "libflame/model/flame-profile-private.h"

char *
flame_format_count (gint64 count)
{
  GString *text = g_string_new (NULL);

  g_string_printf (text, "%" G_GINT64_FORMAT, count);
  for (gssize at = (gssize) text->len - 3; at > (count < 0); at -= 3)
    g_string_insert_c (text, at, ',');
  return g_string_free (text, FALSE);
}

static gboolean
disturbs_line (gunichar c)
{
  /* The ranges are the line and paragraph separators and the bidirectional controls. */
  return g_unichar_iscntrl (c) || (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

char *
flame_text_make_printable (const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  GString *printable = g_string_sized_new (strlen (valid));

  for (const char *at = valid; *at != '\0'; at = g_utf8_next_char (at))
    {
      gunichar c = g_utf8_get_char (at);

      if (!disturbs_line (c))
        g_string_append_unichar (printable, c);
      else if (c == '\n' || c == '\t')
        g_string_append (printable, c == '\n' ? "\\n" : "\\t");
      else
        g_string_append_printf (printable, c < 0x80 ? "\\x%02x" : "\\u%04x", c);
    }
  return g_string_free (printable, FALSE);
}

const char *
flame_name_skip_prefix (const char *name)
{
  if (g_str_has_prefix (name, FLAME_PREFIX_SLOT))
    return name + strlen (FLAME_PREFIX_SLOT);
  if (g_str_has_prefix (name, FLAME_PREFIX_SIGNAL))
    return name + strlen (FLAME_PREFIX_SIGNAL);
  return name;
}
