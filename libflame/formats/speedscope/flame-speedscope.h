#pragma once

#include "libflame/formats/flame-format.h"

/* A member of our own, in a profile that a reader must skip lest it count the scopes twice. */
#define FLAME_SPEEDSCOPE_REPEATS "flameRepeatsScopes"

void flame_speedscope_write (FlameProfile *profile,
                             const FlameWriteOptions *options,
                             FlameOutput *output);
