#pragma once

#include "libflame/formats/flame-format.h"
#include "libflame/formats/pprof/pprof.pb-c.h"

typedef Flame__Pprof__Function FlamePprofFunction;
typedef Flame__Pprof__Line FlamePprofLine;
typedef Flame__Pprof__Location FlamePprofLocation;
typedef Flame__Pprof__Mapping FlamePprofMapping;
typedef Flame__Pprof__Measure FlamePprofMeasure;
typedef Flame__Pprof__Profile FlamePprofProfile;
typedef Flame__Pprof__Sample FlamePprofSample;

void
flame_pprof_write (FlameProfile *profile, const FlameWriteOptions *options, FlameOutput *output);
