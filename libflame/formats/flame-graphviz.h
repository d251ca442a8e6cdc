#pragma once

#include "libflame/formats/flame-output.h"

/* Has Graphviz draw the graph @source, and writes the PNG to @output.
 *
 * This may run inside a profiled application, even as that exits. So it needs no main loop or
 * thread, changes no signal's handler or mask, and writes to no pipe. */
gboolean flame_graphviz_draw (const char *source, FlameOutput *output, GError **error);
