#include "demo-image.h"

GBytes *
demo_image_to_bytes (const DemoImage *self)
{
  return g_bytes_new (self->pixels, sizeof self->pixels);
}

GdkTexture *
demo_image_to_texture (const DemoImage *self)
{
  g_autoptr (GBytes) bytes = demo_image_to_bytes (self);

  return gdk_memory_texture_new (DEMO_WIDTH, DEMO_HEIGHT, GDK_MEMORY_R8G8B8, bytes,
                                 sizeof self->pixels[0]);
}
