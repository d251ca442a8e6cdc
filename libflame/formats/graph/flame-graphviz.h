#pragma once

#include "libflame/formats/io/flame-output.h"

/* Has Graphviz draw the graph @source, and writes the PNG to @output or makes that fail.
 *
 * This may run inside a profiled application, even as that exits. So it needs no main loop or
 * thread, changes no signal's handler or mask, and writes to no pipe. */
void flame_graphviz_draw (const char *source, FlameOutput *output);
