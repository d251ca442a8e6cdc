/* The merged flame graph as a picture with tooltips. It has no script, so bug trackers show it. */

#include <glib/gi18n-lib.h>
#include <math.h>

#include "libflame/analysis/flame-hue.h"
#include "libflame/analysis/flame-notes.h"
#include "libflame/formats/flame-caption.h"
#include "libflame/formats/flame-registry.h"
#include "libflame/formats/io/flame-output.h"

#define WIDTH 1200
#define MARGIN 16
#define TITLE_HEIGHT 24
#define LINE_HEIGHT 18
#define ROW_HEIGHT 22
#define LABEL_PADDING 5

/* A guess, since the font is the viewer's. Each box clips its label. */
#define GLYPH_WIDTH 7
#define MAX_LINE_CHARS ((WIDTH - 2 * MARGIN) / GLYPH_WIDTH)

/* Positions across are in hundredths of a pixel. */
#define SUBPIXELS 100
#define MIN_BOX_SUBPIXELS 10

#define STYLE                                                                  \
  "text { fill: #241f31; font: 12px 'Adwaita Sans', Cantarell, sans-serif }\n" \
  ".title { font-size: 18px; font-weight: bold }\n"                            \
  ".function { font-style: italic }\n"                                         \
  ".paper { fill: #fff }\n"                                                    \
  "svg svg rect { stroke: #fff; stroke-opacity: 0.8 }\n"                       \
  "svg svg:hover rect { stroke: #241f31; stroke-width: 3 }\n"                  \
  "@media (prefers-color-scheme: dark) {\n"                                    \
  "  text { fill: #f6f5f4 }\n"                                                 \
  "  .paper { fill: #222226 }\n"                                               \
  "  svg svg rect { stroke: #222226; fill-opacity: 0.42 }\n"                   \
  "  svg svg:hover rect { stroke: #fff }\n"                                    \
  "}\n"

static void
write_escaped (FlameOutput *output, const char *caption, guint max_chars)
{
  g_autofree char *shortened = flame_caption_shorten (caption, max_chars);
  g_autofree char *escaped = g_markup_escape_text (shortened, -1);

  flame_output_text (output, escaped);
}

static gint64
to_subpixels (const FlameTree *tree, gint64 time_ns)
{
  return llround ((double) time_ns / (double) MAX (tree->nodes[0].total_ns, 1) *
                  (WIDTH - 2 * MARGIN) * SUBPIXELS);
}

static gboolean
is_drawn (const FlameTree *tree, const FlameNode *node)
{
  return to_subpixels (tree, node->total_ns) >= MIN_BOX_SUBPIXELS;
}

static void
write_tooltip (FlameOutput *output, const FlameTree *tree, const FlameNode *node, const char *name)
{
  g_autofree char *total = flame_caption_for_time (node->total_ns, tree->nodes[0].total_ns);
  g_autofree char *self =
      flame_caption_for_time (flame_node_get_self_time (node), tree->nodes[0].total_ns);
  g_autofree char *calls = flame_caption_for_calls (tree->profile, node->n_calls);
  g_autofree char *location = flame_label_format_location (&tree->profile->labels[node->label]);

  flame_output_text (output, "<title>");
  write_escaped (output, name, G_MAXUINT);
  flame_output_printf (output, "\ntotal %s", total);

  if (node->depth > 0)
    flame_output_printf (output, "\nself %s%s%s", self, calls[0] != '\0' ? "\n" : "", calls);

  if (location[0] != '\0')
    {
      g_autofree char *caption = flame_caption_for_name (location);

      flame_output_text (output, "\n");
      write_escaped (output, caption, G_MAXUINT);
    }

  flame_output_text (output, "</title>");
}

static void
write_box (FlameOutput *output, const FlameTree *tree, const FlameNode *node, gint64 top)
{
  const char *name = node->depth > 0 ? tree->profile->labels[node->label].name : FLAME_CAPTION_ROOT;
  g_autofree char *caption = flame_caption_for_name (name);
  gint64 width = to_subpixels (tree, node->total_ns);
  gint64 n_chars = (width / SUBPIXELS - LABEL_PADDING) / GLYPH_WIDTH;
  gboolean is_function = (node->name & FLAME_FUNCTION) != 0;

  flame_output_text (output, "<svg x=\"");
  flame_output_decimal (output, MARGIN * SUBPIXELS + to_subpixels (tree, node->offset_ns), 2);
  flame_output_text (output, "\" y=\"");
  flame_output_int (output, top + (gint64) node->depth * ROW_HEIGHT);
  flame_output_text (output, "\" width=\"");
  flame_output_decimal (output, width, 2);
  flame_output_printf (output, "\" height=\"%d\">", ROW_HEIGHT);

  write_tooltip (output, tree, node, caption);
  flame_output_printf (output,
                       "<rect width=\"100%%\" height=\"100%%\" %s fill=\"hsl(%u,%d%%,%d%%)\"/>",
                       n_chars <= 0  ? "stroke-width=\"0\""
                       : is_function ? ""
                                     : "rx=\"3\"",
                       flame_name_get_hue (name),
                       node->depth == 0 ? 0
                       : is_function    ? 28
                                        : 78,
                       is_function ? 87 : 76);

  if (n_chars >= 3)
    {
      flame_output_printf (output, "<text x=\"%d\" y=\"15\"%s>", LABEL_PADDING,
                           is_function ? " class=\"function\"" : "");
      write_escaped (output, caption, n_chars);
      flame_output_text (output, "</text>");
    }

  flame_output_text (output, "</svg>\n");
}

/* The lines of text between the title and the graph. */
static GStrv
list_lines (const FlameTree *tree, guint n_drawn)
{
  g_autoptr (GStrvBuilder) lines = g_strv_builder_new ();
  g_autofree char *summary = flame_caption_summarize (tree);
  g_auto (GStrv) notes = flame_profile_get_notes (tree->profile);

  g_strv_builder_add (lines, summary);

  if (tree->n_nodes == 1)
    g_strv_builder_add (lines, flame_caption_for_nothing (tree->profile));
  else if (n_drawn < tree->n_nodes)
    g_strv_builder_add (lines,
                        "Some call paths are too narrow to draw; an .html export can zoom in.");

  for (guint i = 0; notes[i] != NULL; i++)
    {
      g_autofree char *caption = flame_caption_for_name (notes[i]);
      g_auto (GStrv) wrapped = flame_caption_wrap (caption, MAX_LINE_CHARS);

      g_strv_builder_addv (lines, (const char **) wrapped);
    }

  return g_strv_builder_end (lines);
}

/* Returns where the graph begins. */
static gint64
write_header (FlameOutput *output, FlameProfile *profile, GStrv lines, guint n_rows)
{
  g_autofree char *title = flame_caption_for_profile (profile);
  gint64 top = MARGIN + TITLE_HEIGHT + (gint64) (g_strv_length (lines) + 1) * LINE_HEIGHT;
  gint64 height = top + (gint64) n_rows * ROW_HEIGHT + MARGIN;

  flame_output_printf (output,
                       "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                       "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" "
                       "height=\"%" G_GINT64_FORMAT "\" viewBox=\"0 0 %d %" G_GINT64_FORMAT "\">\n"
                       "<style>\n%s</style>\n"
                       "<rect class=\"paper\" width=\"100%%\" height=\"100%%\"/>\n"
                       "<text class=\"title\" x=\"%d\" y=\"%d\">",
                       WIDTH, height, WIDTH, height, STYLE, MARGIN, MARGIN + TITLE_HEIGHT - 4);
  write_escaped (output, title, MAX_LINE_CHARS / 2);
  flame_output_text (output, "</text>\n");

  for (guint i = 0; lines[i] != NULL; i++)
    {
      flame_output_printf (output, "<text x=\"%d\" y=\"%u\">", MARGIN,
                           MARGIN + TITLE_HEIGHT + (i + 1) * LINE_HEIGHT);
      write_escaped (output, lines[i], G_MAXUINT);
      flame_output_text (output, "</text>\n");
    }

  return top;
}

static void
svg_write (FlameProfile *profile, const FlameWriteOptions *options, FlameOutput *output)
{
  g_autoptr (FlameTree) tree = flame_tree_new (profile, NULL);
  g_auto (GStrv) lines = NULL;
  guint n_drawn = 0;
  guint n_rows = 0;
  gint64 top;

  for (guint i = 0; i < tree->n_nodes; i++)
    if (is_drawn (tree, &tree->nodes[i]))
      {
        n_drawn++;
        n_rows = tree->nodes[i].depth + 1;
      }

  lines = list_lines (tree, n_drawn);
  top = write_header (output, profile, lines, n_rows);

  for (guint i = 0; i < tree->n_nodes && flame_output_progress (output, i, tree->n_nodes); i++)
    if (is_drawn (tree, &tree->nodes[i]))
      write_box (output, tree, &tree->nodes[i], top);

  flame_output_text (output, "</svg>\n");
}

const FlameFormat flame_format_svg = {
  .id = "svg",
  .title = N_ ("Flame graph (SVG image)"),
  .suffixes = { ".svg" },
  .write = svg_write,
};
