#pragma once

#include "libflame/formats/flame-format.h"

/* How the member "exporter" of our files begins. */
#define FLAME_SPEEDSCOPE_EXPORTER "flame-profiler@"

void
flame_speedscope_write (FlameProfile *given, const FlameWriteOptions *options, FlameOutput *output);
