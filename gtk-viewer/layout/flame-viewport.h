#pragma once

#include "libflame/analysis/flame-tree.h"

static inline gboolean
flame_ranges_overlap (FlameRange a, FlameRange b)
{
  return a.start_ns < b.end_ns && a.end_ns > b.start_ns;
}

static inline gboolean
flame_ranges_are_equal (FlameRange a, FlameRange b)
{
  return a.start_ns == b.start_ns && a.end_ns == b.end_ns;
}

/* The part of an axis of nanoseconds that is spread over @width pixels. */
typedef struct
{
  FlameRange extent; /* what there is to see; never empty */
  double start_ns;
  double span_ns;
  double width;
} FlameViewport;

void flame_viewport_init (FlameViewport *self, FlameRange extent, double width);

/* A viewport that showed everything goes on doing so; any other stays where it is. */
void flame_viewport_set_extent (FlameViewport *self, FlameRange extent);
gboolean flame_viewport_shows_all (const FlameViewport *self);

/* These keep the viewport inside its extent. Zooming leaves what is at @x where it is, and a
 * @factor above 1 magnifies. */
void flame_viewport_show (FlameViewport *self, double start_ns, double span_ns);
void flame_viewport_reset (FlameViewport *self);
void flame_viewport_zoom (FlameViewport *self, double factor, double x);
void flame_viewport_pan (FlameViewport *self, double pixels);

/* Shows @range with a margin on each side. */
void flame_viewport_fit (FlameViewport *self, FlameRange range);

/* Pans, without zooming, if none of @range is in view. */
void flame_viewport_reveal (FlameViewport *self, FlameRange range);

/* The distance between the ticks of a ruler: 1, 2 or 5 times a power of ten. */
gint64 flame_viewport_get_tick_step (const FlameViewport *self, double min_pixels);

/* With just the digits that tell one tick from the next: "1.25 s", "40 ms". */
char *flame_viewport_format_tick (const FlameViewport *self, gint64 time_ns, gint64 step_ns);

static inline double
flame_viewport_get_x (const FlameViewport *self, gint64 time_ns)
{
  return ((double) time_ns - self->start_ns) * (self->width / self->span_ns);
}

/* Clamped to the extent. */
gint64 flame_viewport_get_time (const FlameViewport *self, double x);

static inline FlameRange
flame_viewport_get_range (const FlameViewport *self)
{
  return (FlameRange){ flame_viewport_get_time (self, 0),
                       flame_viewport_get_time (self, self->width) };
}

/* How long @pixels are, rounded up. */
gint64 flame_viewport_get_duration (const FlameViewport *self, double pixels);
