/* One of these filters does far more work than it needs to. Record while you drag a slider, and
 * see whether the profile leads you to it; docs/finding-a-stall.md has the answer. */

#include "demo-filters.h"

#include <libflame/flame.h>
#include <math.h>

#define GLOW_RADIUS 16
#define N_LEVELS 256

typedef struct
{
  guint8 levels[DEMO_N_CHANNELS][N_LEVELS];
} ToneCurve;

/* Averages each of @length pixels, which lie @step bytes apart, with its neighbours. */
static void
blur_line (const guint8 *from, guint8 *to, int length, gsize step)
{
  for (int channel = 0; channel < DEMO_N_CHANNELS; channel++)
    {
      guint sum = from[channel] * GLOW_RADIUS;

      for (int i = 0; i < GLOW_RADIUS; i++)
        sum += from[i * step + channel];

      for (int i = 0; i < length; i++)
        {
          to[i * step + channel] = sum / (2 * GLOW_RADIUS);
          sum += from[MIN (i + GLOW_RADIUS, length - 1) * step + channel];
          sum -= from[MAX (i - GLOW_RADIUS, 0) * step + channel];
        }
    }
}

static DemoImage *
blur (const DemoImage *image)
{
  FLAME_PROFILE_FUNCTION ();
  g_autofree DemoImage *across = g_new (DemoImage, 1);
  DemoImage *blurred = g_new (DemoImage, 1);

  for (int y = 0; y < DEMO_HEIGHT; y++)
    blur_line (image->pixels[y][0], across->pixels[y][0], DEMO_WIDTH, DEMO_N_CHANNELS);
  for (int x = 0; x < DEMO_WIDTH; x++)
    blur_line (across->pixels[0][x], blurred->pixels[0][x], DEMO_HEIGHT, sizeof image->pixels[0]);

  return blurred;
}

static void
add_glow (DemoImage *image, float glow)
{
  FLAME_PROFILE_FUNCTION ();
  g_autofree DemoImage *blurred = blur (image);
  const guint8 *halo = (const guint8 *) blurred->pixels;
  guint8 *level = (guint8 *) image->pixels;
  guint strength = glow * 256;

  for (gsize i = 0; i < sizeof image->pixels; i++)
    level[i] += (255 - level[i]) * halo[i] * strength >> 16;
}

/* Shifts the balance of red and blue in linear light, and adds a little contrast. */
static void
build_tone_curve (ToneCurve *curve, float warmth)
{
  FLAME_PROFILE_FUNCTION ();

  for (int channel = 0; channel < DEMO_N_CHANNELS; channel++)
    {
      float exponent = powf (1.5f, warmth * (channel - 1));

      for (int level = 0; level < N_LEVELS; level++)
        {
          float light = powf (level / 255.f, 2.2f);
          float shifted = powf (powf (light, exponent), 1 / 2.2f);

          curve->levels[channel][level] =
              lroundf (255 * (shifted - 0.03f * sinf (2 * G_PI * shifted)));
        }
    }
}

static void
adjust_colors (DemoImage *image, float warmth)
{
  FLAME_PROFILE_FUNCTION ();

  for (int y = 0; y < DEMO_HEIGHT; y++)
    {
      ToneCurve curve;

      build_tone_curve (&curve, warmth);
      for (int x = 0; x < DEMO_WIDTH; x++)
        for (int channel = 0; channel < DEMO_N_CHANNELS; channel++)
          image->pixels[y][x][channel] = curve.levels[channel][image->pixels[y][x][channel]];
    }
}

static void
add_vignette (DemoImage *image, float vignette)
{
  FLAME_PROFILE_FUNCTION ();

  for (int y = 0; y < DEMO_HEIGHT; y++)
    for (int x = 0; x < DEMO_WIDTH; x++)
      {
        float across = (float) x / DEMO_WIDTH - 0.5f;
        float down = (float) y / DEMO_HEIGHT - 0.5f;
        guint light = 256 * (1 - 1.8f * vignette * (across * across + down * down));

        for (int channel = 0; channel < DEMO_N_CHANNELS; channel++)
          image->pixels[y][x][channel] = image->pixels[y][x][channel] * light >> 8;
      }
}

void
demo_apply_filters (DemoImage *image, const DemoSettings *settings)
{
  FLAME_SCOPE ("apply filters");

  add_glow (image, settings->glow);
  adjust_colors (image, settings->warmth);
  add_vignette (image, settings->vignette);
}
