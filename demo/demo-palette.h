#pragma once

#include "demo-image.h"

#define DEMO_N_SWATCHES 8

typedef struct
{
  int swatches[DEMO_N_SWATCHES][DEMO_N_CHANNELS];
} DemoPalette;

/* The colours that stand for @image best. */
void demo_palette_pick (DemoPalette *self, const DemoImage *image);
