#pragma once

#include "libflame/analysis/flame-stalls.h"

/* The two steps from a stall to its culprit. */

/* The path of the scopes in which most of @stall went by, or the root. */
guint32 flame_blame_scopes (const FlameThread *thread, const FlameStall *stall);

/* Goes on below @path with the samples taken there. @culprit has the labels down to @path. */
void flame_blame_functions (FlameProfile *profile, guint32 path, FlameCulprit *culprit);
