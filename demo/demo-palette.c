/* Clustering by k-means. It blocks the main loop, and neither it nor its caller has a macro: the
 * profiler has to find this stall by itself. */

#include "demo-palette.h"

#define N_ROUNDS 20

static int
find_nearest_swatch (const DemoPalette *self, const guint8 *pixel)
{
  int nearest = 0;
  int least_distance = G_MAXINT;

  for (int i = 0; i < DEMO_N_SWATCHES; i++)
    {
      int distance = 0;

      for (int channel = 0; channel < DEMO_N_CHANNELS; channel++)
        {
          int difference = self->swatches[i][channel] - pixel[channel];

          distance += difference * difference;
        }

      if (distance < least_distance)
        {
          nearest = i;
          least_distance = distance;
        }
    }

  return nearest;
}

/* Moves each swatch to the middle of the pixels that are nearest to it. */
G_GNUC_NO_INLINE static void
refine_swatches (DemoPalette *self, const DemoImage *image)
{
  int sums[DEMO_N_SWATCHES][DEMO_N_CHANNELS] = { 0 };
  int n_pixels[DEMO_N_SWATCHES] = { 0 };

  for (int y = 0; y < DEMO_HEIGHT; y++)
    for (int x = 0; x < DEMO_WIDTH; x++)
      {
        int nearest = find_nearest_swatch (self, image->pixels[y][x]);

        n_pixels[nearest]++;
        for (int channel = 0; channel < DEMO_N_CHANNELS; channel++)
          sums[nearest][channel] += image->pixels[y][x][channel];
      }

  for (int i = 0; i < DEMO_N_SWATCHES; i++)
    for (int channel = 0; channel < DEMO_N_CHANNELS && n_pixels[i] > 0; channel++)
      self->swatches[i][channel] = sums[i][channel] / n_pixels[i];
}

void
demo_palette_pick (DemoPalette *self, const DemoImage *image)
{
  for (int i = 0; i < DEMO_N_SWATCHES; i++)
    for (int channel = 0; channel < DEMO_N_CHANNELS; channel++)
      self->swatches[i][channel] = 40 + 180 * i / DEMO_N_SWATCHES;

  for (int round = 0; round < N_ROUNDS; round++)
    refine_swatches (self, image);
}
