/* The call graph, for Graphviz. */

#include <glib/gi18n-lib.h>

#include "libflame/formats/flame-registry.h"
#include "libflame/formats/graph/flame-dot.h"
#include "libflame/formats/io/flame-output.h"

static gboolean
write_piece (const char *text, gsize n_done, gsize n_total, gpointer output)
{
  flame_output_text (output, text);
  return flame_output_progress (output, n_done, n_total);
}

static void
dot_write (FlameProfile *profile, const FlameWriteOptions *options, FlameOutput *output)
{
  FlameDotLimits limits = { options->prune_percent, G_MAXINT, G_MAXINT };

  flame_dot_generate (profile, &limits, write_piece, output);
}

const FlameFormat flame_format_dot = {
  .id = "dot",
  .title = N_ ("Call graph (Graphviz)"),
  .suffixes = { ".dot", ".gv" },
  .write = dot_write,
};
