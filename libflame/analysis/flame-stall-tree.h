#pragma once

#include "libflame/analysis/flame-frame-times.h"
#include "libflame/analysis/flame-stalls.h"
#include "libflame/analysis/flame-tree.h"

FLAME_SHARED_BEGIN

/* Where the time of some stalls went: their scopes, with the self time of each shared out among the
 * stacks that were sampled in it. The tree's profile is a copy of @profile that counts no calls. */
FlameTree *
flame_tree_new_for_stalls (FlameProfile *profile, const FlameCulprit *culprits, guint n_culprits);

static inline FlameTree *
flame_tree_new_for_stall (FlameProfile *profile, const FlameCulprit *culprit)
{
  return flame_tree_new_for_stalls (profile, culprit, 1);
}

/* The same for a frame, with the delay before it. */
FlameTree *flame_tree_new_for_frame (FlameProfile *profile, const FlameFrameTime *time);

/* A frame's range and scopes, so that it can be explained as a stall is. */
FlameStall *flame_stall_new_for_frame (const FlameFrameTime *time);

FLAME_SHARED_END
