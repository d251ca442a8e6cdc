/* Paints the landscape that the demo edits, from noise. */

#include "demo-scene.h"

#include <libflame/flame.h>
#include <math.h>

#define SHORE 336 /* the row at which the lake begins */
#define N_RIDGES 4
#define N_OCTAVES 5

typedef struct
{
  guint8 zenith[DEMO_N_CHANNELS];
  guint8 horizon[DEMO_N_CHANNELS];
  guint8 sun[DEMO_N_CHANNELS];
  guint8 rock[DEMO_N_CHANNELS];
} Light;

static const Light lights[] = {
  { { 24, 72, 140 }, { 190, 222, 236 }, { 255, 252, 236 }, { 10, 42, 62 } },
  { { 52, 44, 120 }, { 255, 142, 96 }, { 255, 236, 180 }, { 34, 18, 62 } },
  { { 14, 70, 96 }, { 246, 200, 120 }, { 255, 248, 214 }, { 10, 40, 48 } },
};

static float
mix (float from, float to, float amount)
{
  return from + (to - from) * CLAMP (amount, 0, 1);
}

static void
blend (guint8 *pixel, const guint8 *color, float amount)
{
  for (int channel = 0; channel < DEMO_N_CHANNELS; channel++)
    pixel[channel] = mix (pixel[channel], color[channel], amount);
}

/* From 0 to 1. */
static float
scramble (guint x, guint y, guint seed)
{
  guint32 bits = x * 0x9e3779b1u + y * 0x7f4a7c15u + seed * 0x632be5abu;

  bits = (bits ^ bits >> 15) * 0x2c1b3c6du;
  return (float) ((bits ^ bits >> 13) & 0xffff) / 0xffff;
}

/* Smooth, with ever finer detail. From 0 to 1. */
static float
noise (float x, float y, guint seed)
{
  float sum = 0;

  for (int octave = 0; octave < N_OCTAVES; octave++)
    {
      guint column = x;
      guint row = y;
      float above =
          mix (scramble (column, row, seed), scramble (column + 1, row, seed), x - column);
      float below =
          mix (scramble (column, row + 1, seed), scramble (column + 1, row + 1, seed), x - column);

      sum += mix (above, below, y - row) / (2 << octave);
      x *= 2.1f;
      y *= 2.1f;
    }

  return sum;
}

static void
paint_sky (DemoImage *image, const Light *light, guint seed)
{
  FLAME_PROFILE_FUNCTION ();
  float sun_x = DEMO_WIDTH * (0.25f + 0.5f * scramble (1, 1, seed));

  for (int y = 0; y < SHORE; y++)
    for (int x = 0; x < DEMO_WIDTH; x++)
      {
        guint8 *pixel = image->pixels[y][x];
        float from_sun = hypotf (x - sun_x, y - SHORE * 0.42f);

        memcpy (pixel, light->zenith, DEMO_N_CHANNELS);
        blend (pixel, light->horizon, y * 1.5f / SHORE);
        blend (pixel, light->horizon, (noise (x / 260.f, y / 36.f, seed) - 0.5f) * 1.8f);
        blend (pixel, light->sun, MAX (0.8f * expf (-from_sun / 90), (30 - from_sun) / 2));
      }
}

static void
paint_ridge (DemoImage *image, const Light *light, guint seed, float nearness)
{
  FLAME_PROFILE_FUNCTION ();

  for (int x = 0; x < DEMO_WIDTH; x++)
    {
      float peak = SHORE - (250 - 175 * nearness) * noise (x / (130 + 60 * nearness), 0, seed);

      for (int y = peak; y < SHORE; y++)
        {
          guint8 color[DEMO_N_CHANNELS];

          memcpy (color, light->horizon, DEMO_N_CHANNELS);
          blend (color, light->zenith, 0.35f);
          blend (color, light->rock, 0.2f + 0.8f * nearness - (y - peak) / 500);
          blend (image->pixels[y][x], color, y + 1 - peak);
        }
    }
}

static void
paint_lake (DemoImage *image, const Light *light, guint seed)
{
  FLAME_PROFILE_FUNCTION ();

  for (int y = SHORE; y < DEMO_HEIGHT; y++)
    for (int x = 0; x < DEMO_WIDTH; x++)
      {
        float ripple = (noise (x / 70.f, y / 2.5f, seed) - 0.5f) * (y - SHORE) * 0.4f;
        int mirrored = SHORE - 1 - (y - SHORE) * 1.7f + ripple;

        memcpy (image->pixels[y][x], image->pixels[CLAMP (mirrored, 0, SHORE - 1)][x],
                DEMO_N_CHANNELS);
        blend (image->pixels[y][x], light->zenith, 0.22f);
      }
}

static void
paint_scene (GTask *task, gpointer object, gpointer task_data, GCancellable *cancellable)
{
  FLAME_PROFILE_FUNCTION ();
  guint seed = GPOINTER_TO_UINT (task_data);
  const Light *light = &lights[seed % G_N_ELEMENTS (lights)];
  DemoImage *image = g_new (DemoImage, 1);

  paint_sky (image, light, seed);
  for (int i = 0; i < N_RIDGES; i++)
    paint_ridge (image, light, seed * N_RIDGES + i, (float) i / (N_RIDGES - 1));
  paint_lake (image, light, seed);

  g_task_return_pointer (task, image, g_free);
}

void
demo_scene_paint_async (guint seed, GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (NULL, NULL, callback, user_data);

  g_task_set_task_data (task, GUINT_TO_POINTER (seed), NULL);
  g_task_run_in_thread (task, paint_scene);
}

DemoImage *
demo_scene_paint_finish (GAsyncResult *result)
{
  return g_task_propagate_pointer (G_TASK (result), NULL);
}
