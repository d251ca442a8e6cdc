#pragma once

#include "libflame/record/flame-settings.h"

/* Turns the profiler on, once. The library's constructor does this if the environment says so. */
void flame_lifecycle_start (const FlameSettings *settings);
