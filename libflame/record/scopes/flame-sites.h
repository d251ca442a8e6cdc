#pragma once

#include "libflame/record/flame-hooks.h"
#include "libflame/record/scopes/flame-catalog.h"

/* The id of a site that is never recorded. No path has it. */
#define FLAME_SITE_MUTED FLAME_ID_MASK

/* The entry of a site, which then remembers it. The catalog must be attached. */
guint32 flame_site_intern (FlameSite *site);

/* The entry of a name that is known only at run time. @site may be NULL. */
guint32 flame_site_intern_dynamic (FlameSite *site, const char *name);

/* If @entry is the automatic slot of the very function that @caller lies in, mutes it: the function
 * has a slot of its own. */
gboolean flame_site_mute_if_own (guint32 entry, gconstpointer caller);
