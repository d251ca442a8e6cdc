#pragma once

#include "libflame/analysis/flame-tree.h"

FLAME_SHARED_BEGIN

/* The times in which a process was stopped: a series of events that have only a start and an end.
 */

/* Those of the process @pid, as any of its threads has them. */
FlameSeries *flame_stops_list (FlameProfile *profile, gint64 pid);

/* Those that overlap @stall. */
FlameSeries *flame_stops_list_in_stall (const FlameThread *thread, const FlameStall *stall);

/* How much of @range lies in none of @stops. */
gint64 flame_stops_subtract (const FlameSeries *stops, FlameRange range);

/* The same for the part of @event that lies in @stall. */
gint64
flame_stall_clip (const FlameStall *stall, const FlameSeries *stops, const FlameEvent *event);

/* How long @stall lasted while its process was not stopped. */
gint64 flame_stall_get_own_time (const FlameThread *thread, const FlameStall *stall);

FLAME_SHARED_END
