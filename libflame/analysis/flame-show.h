#pragma once

#include "libflame/model/flame-profile-private.h"

FLAME_SHARED_BEGIN

/* What merged views hold is chosen once, by making a profile that shows it: no table, view or
 * writer has an option for it. Nothing is copied or lost, so the choice can be made again.
 * With @folds_libraries, a run of functions of system libraries is shown as the first of them. */
FlameProfile *flame_profile_show (FlameProfile *self, FlameShow show, gboolean folds_libraries);

/* The value of --show. */
const char *flame_show_get_id (FlameShow show);

/* Whether its threads were sampled all the time. Samples of stalls alone are in no merged view. */
gboolean flame_profile_has_samples (FlameProfile *self);

/* Whether merged views hold functions from samples, and whether they hold scopes. */
gboolean flame_profile_shows_samples (FlameProfile *self);
gboolean flame_profile_shows_scopes (FlameProfile *self);

/* Whether any name in its merged views has calls that were counted. */
gboolean flame_profile_counts_calls (FlameProfile *self);

static inline gboolean
flame_sample_is_waiting (const FlameSample *sample)
{
  return sample->state == FLAME_SAMPLE_WAITING || sample->state == FLAME_SAMPLE_BLOCKED;
}

/* Whether @sample is time of its own thread, by the clock of the profile. */
static inline gboolean
flame_profile_counts_sample (FlameProfile *self, const FlameSample *sample)
{
  if (flame_sample_is_waiting (sample))
    return !(self->info.flags & FLAME_PROFILE_CPU_CLOCK);
  return sample->state == FLAME_SAMPLE_COMPUTING || sample->state == FLAME_SAMPLE_UNKNOWN;
}

FLAME_SHARED_END
