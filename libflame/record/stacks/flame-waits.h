#pragma once

#include "libflame/base/flame-units.h"
#include "libflame/record/stacks/flame-target.h"

/* Samples a loop's thread while it waits. For the watcher alone. */

/* With a rate, a program that runs is looked at this often or more. */
#define FLAME_LONGEST_TURN_NS (8 * FLAME_NS_PER_MS)

/* After a look at @target, which has had work to do since @since, or has none if that is @now. With
 * @knows_others, every thread has been looked at too, and the one that @target waits for is named.
 * Returns for how long it has been seen asleep since @since. */
gint64 flame_waits_sample (FlameTarget *target, guint64 since, guint64 now, gboolean knows_others);

/* The time until now is no waiting: the process was stopped. */
void flame_waits_skip (FlameTarget *target, guint64 now);
