#pragma once

#include "libflame/model/flame-profile-private.h"

FLAME_SHARED_BEGIN

/* Each of these makes a new profile, so that views and writers need no options for them. */

/* @source is "all", "main", "workers" or a pid; @thread a name or a tid; NULL is all of them.
 * If nothing matches, the error lists what there is. */
FlameProfile *
flame_profile_select (FlameProfile *self, const char *source, const char *thread, GError **error);

FLAME_SHARED_END
