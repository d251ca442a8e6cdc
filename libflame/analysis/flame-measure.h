#pragma once

#include "libflame/model/flame-profile-private.h"

FLAME_SHARED_BEGIN

/* What a scope's length stands for. It is chosen once, by making a profile in that measure: no
 * table, view or writer has an option for it. */
typedef enum
{
  FLAME_MEASURE_WALL,
  FLAME_MEASURE_CPU,
  FLAME_N_MEASURES,
} FlameMeasure;

/* "Wall" or "CPU". In any case, it is also the value of --clock. */
const char *flame_measure_get_name (FlameMeasure measure);

FlameMeasure flame_profile_get_measure (FlameProfile *self);

/* Wall time leaves a profile as it is. Fails if it shows scopes that were not recorded with
 * @measure; if it shows only samples, such scopes are left out. */
FlameProfile *flame_profile_measure_by (FlameProfile *self, FlameMeasure measure, GError **error);

/* Whether the length of each scope is also split into computing and waiting. */
gboolean flame_profile_knows_waiting (FlameProfile *self);

/* With a timeline of only the scopes longer than @min_duration_ns. Tallies stay. */
FlameProfile *flame_profile_drop_short (FlameProfile *self, gint64 min_duration_ns);

/* Folded stacks and speedscope's samples do not tell functions from scopes, and stand in for the
 * latter where samples do not count: in budgets, JSON, timelines and call counts. This gives such a
 * profile with its samples as scopes, and any other as it is. */
FlameProfile *flame_profile_lay_out_stacks (FlameProfile *self);

/* Takes the time in which a process was stopped out of the scopes and spans in its timeline, and
 * out of the tallies. They move up, and nothing else does, so this is for figures and not for
 * drawing.
 */
FlameProfile *flame_profile_drop_stops (FlameProfile *self);

FLAME_SHARED_END
