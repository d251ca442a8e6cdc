#pragma once

#include "libflame/base/flame-shared.h"

/* A spin is made of iterations no longer than this. */
#define FLAME_MAX_TINY_NS (50 * FLAME_NS_PER_US)

FLAME_SHARED_BEGIN

#define FLAME_NS_PER_US G_GINT64_CONSTANT (1000)
#define FLAME_NS_PER_MS G_GINT64_CONSTANT (1000000)
#define FLAME_NS_PER_S G_GINT64_CONSTANT (1000000000)

/* Times lie between 0 and this, which is 36 years, so their sums and differences fit. */
#define FLAME_MAX_TIME_NS (G_GINT64_CONSTANT (1) << 60)

/* These take any case, a space before the unit, and a decimal point or comma. A duration needs a
 * unit unless it is 0; a size without one is in bytes; the sign of a percentage is optional. */
gboolean flame_parse_duration (const char *text, gint64 *duration_ns, GError **error);
gboolean flame_parse_size (const char *text, gint64 *n_bytes, GError **error);
gboolean flame_parse_percent (const char *text, double *percent, GError **error);

/* The value of FLAME_PROFILER_SAMPLING: one of these, or samples in a second of CPU time. */
#define FLAME_SAMPLING_OFF (-1)
#define FLAME_SAMPLING_STALLS 0
#define FLAME_DEFAULT_SAMPLE_RATE 1000
gboolean flame_parse_sampling (const char *text, gint64 *sampling, GError **error);

/* About three significant digits, in any locale: "840 ns", "1 ms", "12.4 ms", "-3.07 s". */
char *flame_format_duration (gint64 duration_ns);

#define FLAME_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Sums of figures from a file must not overflow, whatever the file holds. */
static inline gint64
flame_add_saturating (gint64 a, gint64 b)
{
  gint64 sum;

  if (G_UNLIKELY (__builtin_add_overflow (a, b, &sum)))
    return b < 0 ? G_MININT64 : G_MAXINT64;
  return sum;
}

FLAME_SHARED_END
