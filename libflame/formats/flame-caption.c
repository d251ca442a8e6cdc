/* The wording that the call graphs, the SVG and the page share. */

#include "libflame/formats/flame-caption.h"

#include "libflame/analysis/flame-notes.h"
#include "libflame/analysis/flame-text.h"
#include "libflame/base/flame-units.h"

char *
flame_caption_for_name (const char *name)
{
  g_autofree char *printable = flame_text_make_printable (name);
  GString *caption;

  if (printable[strspn (printable, " ")] == '\0')
    return g_strdup (FLAME_NAME_UNNAMED);

  /* U+FFFE and U+FFFF are valid in UTF-8, but not in XML. */
  caption = g_string_new (printable);
  g_string_replace (caption, "\xef\xbf\xbe", "\\ufffe", 0);
  g_string_replace (caption, "\xef\xbf\xbf", "\\uffff", 0);
  return g_string_free (caption, FALSE);
}

char *
flame_caption_for_profile (FlameProfile *profile)
{
  const char *program = flame_profile_get_program (profile);

  return flame_caption_for_name (program[0] != '\0' ? program : "Profile");
}

static char *
flame_caption_for_share (gint64 part_ns, gint64 whole_ns)
{
  double percent = 100 * (double) part_ns / (double) MAX (whole_ns, 1);
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  if (percent > 0 && percent < 0.1)
    return g_strdup ("under 0.1%");

  g_ascii_formatd (digits, sizeof digits, percent < 1 ? "%.1g" : "%.3g", percent);
  return g_strconcat (digits, "%", NULL);
}

char *
flame_caption_for_time (gint64 part_ns, gint64 whole_ns)
{
  g_autofree char *duration = flame_format_duration (part_ns);
  g_autofree char *share = flame_caption_for_share (part_ns, whole_ns);

  return g_strdup_printf ("%s (%s)", duration, share);
}

char *
flame_caption_for_calls (FlameProfile *profile, gint64 n_calls)
{
  g_autofree char *count = flame_format_count (n_calls);

  if (profile->info.flags & FLAME_PROFILE_SAMPLED || n_calls == 0)
    return g_strdup ("");
  return g_strconcat (count, n_calls == 1 ? " call" : " calls", NULL);
}

char *
flame_caption_summarize (const FlameTree *tree)
{
  g_autofree char *total = flame_format_duration (tree->nodes[0].total_ns);
  g_autofree char *duration = flame_format_duration (flame_profile_get_length (tree->profile));
  g_autofree char *sources = flame_profile_describe_sources (tree->profile);
  const char *what = "scopes";

  if (flame_profile_shows_samples (tree->profile))
    what = flame_profile_counts_calls (tree->profile) ? "scopes and samples" : "samples";
  else if (!flame_profile_shows_scopes (tree->profile))
    what = "samples";

  return g_strdup_printf ("%s in %s · %s recorded · %s", total, what, duration, sources);
}

const char *
flame_caption_for_nothing (FlameProfile *profile)
{
  return flame_profile_shows_scopes (profile) ? "No scopes were recorded."
                                              : "No samples were recorded.";
}

/* Stops at the end of @text. */
static const char *
skip_chars (const char *text, guint n_chars)
{
  for (; n_chars > 0 && *text != '\0'; n_chars--)
    text = g_utf8_next_char (text);
  return text;
}

char *
flame_caption_shorten (const char *caption, guint n_chars)
{
  if (*skip_chars (caption, n_chars) == '\0')
    return g_strdup (caption);
  return g_strdup_printf ("%.*s…", (int) (skip_chars (caption, n_chars - 1) - caption), caption);
}

GStrv
flame_caption_wrap (const char *caption, guint n_chars)
{
  g_autoptr (GStrvBuilder) lines = g_strv_builder_new ();

  while (*caption != '\0')
    {
      const char *end = skip_chars (caption, n_chars);
      const char *space = *end != '\0' ? memrchr (caption, ' ', end - caption + 1) : NULL;
      g_autofree char *line = g_strndup (caption, (space != NULL ? space : end) - caption);

      g_strv_builder_add (lines, line);
      caption = space != NULL ? space + 1 : end;
    }

  return g_strv_builder_end (lines);
}
