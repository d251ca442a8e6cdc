#pragma once

#include "libflame/analysis/flame-stalls.h"
#include "libflame/analysis/flame-tree.h"

FLAME_SHARED_BEGIN

/* Where the time of some stalls went: their scopes, with the self time of each shared out among the
 * stacks that were sampled in it. The tree has a profile of its own, with its own labels. */
FlameTree *
flame_tree_new_for_stalls (FlameProfile *profile, const FlameCulprit *culprits, guint n_culprits);

static inline FlameTree *
flame_tree_new_for_stall (FlameProfile *profile, const FlameCulprit *culprit)
{
  return flame_tree_new_for_stalls (profile, culprit, 1);
}

FLAME_SHARED_END
