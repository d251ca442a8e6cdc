/* Lines and aligned tables of plain text, for a terminal or a file. */

#include "libflame/formats/flame-grid.h"

#include "libflame/analysis/flame-notes.h"
#include "libflame/analysis/flame-text.h"

#define GUTTER 2

/* A wider cell pushes the rest of its own line aside, not the whole column. */
#define MAX_COLUMN_WIDTH 48

static gsize
get_width (const char *text)
{
  gsize width = 0;

  for (; *text != '\0'; text = g_utf8_next_char (text))
    {
      gunichar c = g_utf8_get_char (text);

      width += c < 0x80 ? 1 : g_unichar_iszerowidth (c) ? 0 : 1 + g_unichar_iswide (c);
    }
  return width;
}

/* Line 0 has the titles. */
static char *
get_text (const FlameGrid *self, guint line, guint column, const char **style)
{
  g_autofree char *text = NULL;

  *style = line == 0 ? FLAME_STYLE_BOLD : NULL;
  if (line == 0)
    return g_strdup (self->columns[column].title);

  text = self->get_cell (line - 1, column, style, self->user_data);
  return self->columns[column].is_text ? flame_text_make_printable (text) : g_steal_pointer (&text);
}

static void
write_line (const FlameGrid *self, FlameOutput *output, guint line, const gsize *widths)
{
  gsize n_spaces = 0; /* written only once something follows them */

  for (guint column = 0; column < self->n_columns; column++)
    {
      const char *style;
      g_autofree char *text = get_text (self, line, column, &style);
      gsize width = get_width (text);
      gsize padding = widths[column] - MIN (width, widths[column]);
      gboolean is_text = self->columns[column].is_text;

      n_spaces += is_text ? 0 : padding;
      if (text[0] != '\0')
        {
          for (; n_spaces > 0; n_spaces--)
            flame_output_write (output, " ", 1);
          flame_output_styled (output, self->color ? style : NULL, text);
        }
      n_spaces += GUTTER + (is_text ? padding : 0);
    }
  flame_output_text (output, "\n");
}

void
flame_grid_write (const FlameGrid *self, FlameOutput *output)
{
  g_autofree gsize *widths = g_new0 (gsize, self->n_columns);
  gsize n_lines = (gsize) self->n_rows + 1;

  for (guint line = 0; line < n_lines && flame_output_progress (output, line, 2 * n_lines); line++)
    for (guint column = 0; column < self->n_columns; column++)
      {
        const char *style;
        g_autofree char *text = get_text (self, line, column, &style);
        gsize width = get_width (text);

        widths[column] = CLAMP (width, widths[column], MAX_COLUMN_WIDTH);
      }

  for (guint line = 0;
       line < n_lines && flame_output_progress (output, n_lines + line, 2 * n_lines); line++)
    write_line (self, output, line, widths);
}

void
flame_output_styled (FlameOutput *self, const char *style, const char *text)
{
  if (style != NULL)
    flame_output_printf (self, "\033[%sm%s\033[0m", style, text);
  else
    flame_output_text (self, text);
}

void
flame_output_line (FlameOutput *self, const char *format, ...)
{
  g_autofree char *line = FLAME_FORMAT_ARGUMENTS (format);
  g_autofree char *printable = flame_text_make_printable (line);

  flame_output_printf (self, "%s\n", printable);
}

void
flame_output_notes (FlameOutput *self, const char *prefix, FlameProfile *profile)
{
  g_auto (GStrv) notes = flame_profile_get_notes (profile);

  for (char **note = notes; *note != NULL; note++)
    flame_output_line (self, "%s%s", prefix, *note);
}
