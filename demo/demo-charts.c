/* Draws the histogram and the palette of the picture. */

#include "demo-charts.h"

#include <libflame/flame.h>
#include <math.h>

#define N_BINS 64

typedef struct
{
  guint counts[DEMO_N_CHANNELS][N_BINS];
  guint highest;
} Histogram;

static void
draw_histogram (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer user_data)
{
  FLAME_PROFILE_FUNCTION ();
  static const GdkRGBA colors[DEMO_N_CHANNELS] = {
    { 0.93f, 0.2f, 0.23f, 0.5f },
    { 0.2f, 0.82f, 0.48f, 0.5f },
    { 0.21f, 0.52f, 0.89f, 0.5f },
  };
  const Histogram *histogram = user_data;

  for (int channel = 0; channel < DEMO_N_CHANNELS; channel++)
    {
      cairo_move_to (cr, 0, height);
      for (int bin = 0; bin < N_BINS; bin++)
        cairo_line_to (cr, (double) width * bin / (N_BINS - 1),
                       height * (1 - 0.9 * sqrt ((double) histogram->counts[channel][bin] /
                                                 histogram->highest)));
      cairo_line_to (cr, width, height);
      gdk_cairo_set_source_rgba (cr, &colors[channel]);
      cairo_fill (cr);
    }
}

void
demo_show_histogram (GtkDrawingArea *area, const DemoImage *image)
{
  Histogram *histogram = g_new0 (Histogram, 1);

  for (int y = 0; y < DEMO_HEIGHT; y++)
    for (int x = 0; x < DEMO_WIDTH; x++)
      for (int channel = 0; channel < DEMO_N_CHANNELS; channel++)
        histogram->counts[channel][image->pixels[y][x][channel] * N_BINS / 256]++;

  for (int channel = 0; channel < DEMO_N_CHANNELS; channel++)
    for (int bin = 0; bin < N_BINS; bin++)
      histogram->highest = MAX (histogram->highest, histogram->counts[channel][bin]);

  gtk_drawing_area_set_draw_func (area, draw_histogram, histogram, g_free);
}

static void
draw_palette (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer user_data)
{
  const DemoPalette *palette = user_data;

  for (int i = 0; i < DEMO_N_SWATCHES; i++)
    {
      const int *swatch = palette->swatches[i];
      int left = width * i / DEMO_N_SWATCHES;

      cairo_set_source_rgb (cr, swatch[0] / 255.0, swatch[1] / 255.0, swatch[2] / 255.0);
      cairo_rectangle (cr, left, 0, width - left, height);
      cairo_fill (cr);
    }
}

void
demo_show_palette (GtkDrawingArea *area, const DemoPalette *palette)
{
  gtk_drawing_area_set_draw_func (area, draw_palette, g_memdup2 (palette, sizeof *palette), g_free);
}
