#pragma once

#include "libflame/analysis/flame-stalls.h"
#include "libflame/analysis/flame-tree.h"

/* Where the time of one stall went: its scopes, with the self time of each shared out among the
 * stacks that were sampled in it. The tree has a profile of its own, with its own labels. */
FlameTree *flame_tree_new_for_stall (FlameProfile *profile, const FlameCulprit *culprit);
