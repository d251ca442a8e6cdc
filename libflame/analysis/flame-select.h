#pragma once

#include "libflame/model/flame-profile-private.h"

FLAME_SHARED_BEGIN

/* Each of these makes a new profile, so that views and writers need no options for them. */

/* @source is "all", "main", "workers" or a pid; @thread a name or a tid; NULL is all of them.
 * If nothing matches, the error lists what there is. */
FlameProfile *
flame_profile_select (FlameProfile *self, const char *source, const char *thread, GError **error);

/* What happened in @range, on the same axis of time. Scopes are clipped to it, and the
 * tallies count only the timeline's scopes, so they lack the short calls; the flags of a path say
 * what it lacks. Stalls, frames and spans that reach into @range stay whole. An empty range is all
 * of time.
 */
FlameProfile *flame_profile_narrow (FlameProfile *self, FlameRange range);

/* "START..END", of which either may be left out. */
gboolean flame_range_parse (const char *text, FlameRange *range, GError **error);

/* flame_profile_narrow() for a range that the user gave. Fails if the profile has no timeline
 * there. */
FlameProfile *flame_profile_select_range (FlameProfile *self, FlameRange range, GError **error);

FLAME_SHARED_END
