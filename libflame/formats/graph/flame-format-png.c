/* The call graph as a picture. */

#include <glib/gi18n-lib.h>

#include "libflame/formats/flame-registry.h"
#include "libflame/formats/graph/flame-dot.h"
#include "libflame/formats/graph/flame-graphviz.h"

/* Graphviz can take hours over a larger graph, and nobody could read the picture. */
#define MAX_NODES 100
#define MAX_EDGES 200

static gboolean
collect_piece (const char *text, gsize n_done, gsize n_total, gpointer source)
{
  g_string_append (source, text);
  return TRUE;
}

static void
png_write (FlameProfile *profile, const FlameWriteOptions *options, FlameOutput *output)
{
  FlameDotLimits limits = { options->prune_percent, MAX_NODES, MAX_EDGES };
  g_autoptr (GString) source = g_string_new (NULL);

  flame_dot_generate (profile, &limits, collect_piece, source);
  flame_graphviz_draw (source->str, output);
}

const FlameFormat flame_format_png = {
  .id = "png",
  .title = N_ ("Call graph (PNG image)"),
  .suffixes = { ".png" },
  .write = png_write,
};
