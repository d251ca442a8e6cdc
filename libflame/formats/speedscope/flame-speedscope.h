#pragma once

#include "libflame/formats/flame-format.h"

void flame_speedscope_write (FlameProfile *profile,
                             const FlameWriteOptions *options,
                             FlameOutput *output);
