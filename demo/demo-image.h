#pragma once

#include <gtk/gtk.h>

#define DEMO_WIDTH 960
#define DEMO_HEIGHT 480
#define DEMO_N_CHANNELS 3

typedef struct
{
  guint8 pixels[DEMO_HEIGHT][DEMO_WIDTH][DEMO_N_CHANNELS];
} DemoImage;

GBytes *demo_image_to_bytes (const DemoImage *self);
GdkTexture *demo_image_to_texture (const DemoImage *self);
