/* The arithmetic of zooming and panning along an axis of time. */

#include "gtk-viewer/layout/flame-viewport.h"

#include <math.h>

#define MIN_SPAN_NS 100.0
#define FIT_MARGIN 0.04

static double
get_full_span (const FlameViewport *self)
{
  return (double) (self->extent.end_ns - self->extent.start_ns);
}

static double
clamp_span (const FlameViewport *self, double span_ns)
{
  /* Far along the axis, a double can no longer tell neighbouring pixels apart. */
  double least = MAX (MIN_SPAN_NS, (double) self->extent.end_ns * 0x1p-40);

  return MIN (MAX (span_ns, least), get_full_span (self));
}

void
flame_viewport_init (FlameViewport *self, FlameRange extent, double width)
{
  *self = (FlameViewport){ .width = MAX (width, 1) };
  flame_viewport_set_extent (self, extent);
}

void
flame_viewport_set_extent (FlameViewport *self, FlameRange extent)
{
  gboolean showed_all = flame_viewport_shows_all (self);

  /* The totals of a damaged file can be any number. */
  self->extent.start_ns = CLAMP (extent.start_ns, 0, FLAME_MAX_TIME_NS - 1);
  self->extent.end_ns = CLAMP (extent.end_ns, self->extent.start_ns + 1, FLAME_MAX_TIME_NS);

  if (showed_all)
    flame_viewport_reset (self);
  else
    flame_viewport_show (self, self->start_ns, self->span_ns);
}

gboolean
flame_viewport_shows_all (const FlameViewport *self)
{
  return self->span_ns >= get_full_span (self);
}

void
flame_viewport_show (FlameViewport *self, double start_ns, double span_ns)
{
  self->span_ns = clamp_span (self, span_ns);
  self->start_ns = MAX (MIN (start_ns, (double) self->extent.end_ns - self->span_ns),
                        (double) self->extent.start_ns);
}

void
flame_viewport_reset (FlameViewport *self)
{
  flame_viewport_show (self, 0, get_full_span (self));
}

void
flame_viewport_zoom (FlameViewport *self, double factor, double x)
{
  double span_ns = clamp_span (self, self->span_ns / factor);

  flame_viewport_show (self, self->start_ns + (self->span_ns - span_ns) * x / self->width, span_ns);
}

void
flame_viewport_pan (FlameViewport *self, double pixels)
{
  flame_viewport_show (self, self->start_ns + self->span_ns * pixels / self->width, self->span_ns);
}

static void
center (FlameViewport *self, FlameRange range, double span_ns)
{
  flame_viewport_show (self, ((double) range.start_ns + (double) range.end_ns - span_ns) / 2,
                       span_ns);
}

void
flame_viewport_fit (FlameViewport *self, FlameRange range)
{
  double span_ns = (double) (range.end_ns - range.start_ns) * (1 + 2 * FIT_MARGIN);

  /* An instant has no width to fit. */
  center (self, range, clamp_span (self, span_ns > 0 ? span_ns : self->span_ns / 4));
}

void
flame_viewport_reveal (FlameViewport *self, FlameRange range)
{
  if (flame_viewport_get_x (self, range.end_ns) <= 0 ||
      flame_viewport_get_x (self, range.start_ns) >= self->width)
    center (self, range, self->span_ns);
}

gint64
flame_viewport_get_time (const FlameViewport *self, double x)
{
  double time_ns = self->start_ns + self->span_ns * x / self->width;

  return (gint64) CLAMP (time_ns, (double) self->extent.start_ns, (double) self->extent.end_ns);
}

gint64
flame_viewport_get_duration (const FlameViewport *self, double pixels)
{
  return (gint64) ceil (MIN (self->span_ns * pixels / self->width, (double) FLAME_MAX_TIME_NS));
}

gint64
flame_viewport_get_tick_step (const FlameViewport *self, double min_pixels)
{
  gint64 least_ns = flame_viewport_get_duration (self, min_pixels);
  gint64 power = 1;

  while (5 * power < least_ns)
    power *= 10;

  if (power >= least_ns)
    return power;
  return 2 * power >= least_ns ? 2 * power : 5 * power;
}

char *
flame_viewport_format_tick (const FlameViewport *self, gint64 time_ns, gint64 step_ns)
{
  static const char *const units[] = { "ns", "µs", "ms", "s" };
  gint64 unit_ns = 1;
  guint unit = 0;
  int n_decimals = 0;

  for (; unit < G_N_ELEMENTS (units) - 1; unit++, unit_ns *= 1000)
    if (self->start_ns + self->span_ns < (double) unit_ns * 1000)
      break;

  for (; step_ns < unit_ns && unit_ns > 1; unit_ns /= 10)
    n_decimals++;

  if (n_decimals == 0)
    return g_strdup_printf ("%" G_GINT64_FORMAT " %s", time_ns / unit_ns, units[unit]);

  /* In integers, so that no digit is lost and no locale changes the point. */
  time_ns /= unit_ns;
  unit_ns = llround (pow (10, n_decimals));
  return g_strdup_printf ("%" G_GINT64_FORMAT ".%0*" G_GINT64_FORMAT " %s", time_ns / unit_ns,
                          n_decimals, time_ns % unit_ns, units[unit]);
}
