#pragma once

#include "demo-image.h"

typedef struct
{
  float warmth;   /* from -1 to 1 */
  float glow;     /* from 0 to 1 */
  float vignette; /* from 0 to 1 */
} DemoSettings;

void demo_apply_filters (DemoImage *image, const DemoSettings *settings);
