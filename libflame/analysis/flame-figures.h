#pragma once

/* The arithmetic that the parts of the analysis share. */

#include "libflame/analysis/flame-tree.h"
#include "libflame/base/flame-units.h"

static inline void
flame_accumulate (gint64 *sum, gint64 value)
{
  *sum = flame_add_saturating (*sum, value);
}

/* How much of @event lies in @range, which may be NULL for all of time. */
static inline gint64
flame_event_get_overlap (const FlameEvent *event, const FlameRange *range)
{
  if (range == NULL)
    return flame_event_get_duration (event);
  return MAX (0, MIN (event->end_ns, range->end_ns) - MAX (event->start_ns, range->start_ns));
}

/* Until when a full buffer has dropped the timeline of any thread; or 0. */
gint64 flame_profile_get_dropped_until (FlameProfile *profile);

/* The position, from 1, of a percentile among @n values in ascending order: the nearest rank. */
static inline gint64
flame_percentile_get_rank (int percent, gint64 n)
{
  return n / 100 * percent + (n % 100 * percent + 99) / 100;
}

/* The value that sorting would put at @index. Reorders @values, in linear time. */
gint64 flame_values_select (gint64 *values, gsize n_values, gsize index);

typedef void (*FlameScopeFunc) (const FlameEvent *scope, gint64 overlap_ns, gpointer user_data);

/* Row by row, the scopes that overlap @range, or all of them if that is NULL. */
void flame_thread_foreach_scope (const FlameThread *thread,
                                 const FlameRange *range,
                                 FlameScopeFunc func,
                                 gpointer user_data);
