#pragma once

#include "libflame/analysis/flame-causes.h"
#include "libflame/analysis/flame-findings.h"

/* Such a finding has the path and the sentence of its culprit, as the list of stalls has them. */
static inline gboolean
flame_finding_is_one_stall (const FlameFinding *self)
{
  return self->count == 1 && self->kind != FLAME_FINDING_LATE_FRAMES;
}

/* The one line of a finding that has everything else. */
char *flame_finding_describe (const FlameFinding *self,
                              const FlameSummary *summary,
                              const FlameCause *cause);
