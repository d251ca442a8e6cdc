#pragma once

#include "libflame/record/flame-hooks.h"
#include "libflame/record/scopes/flame-catalog.h"

/* The entry of a site, which then remembers it. The catalog must be attached. */
guint32 flame_site_intern (FlameSite *site);

/* The entry of a name that is known only at run time. @site may be NULL. */
guint32 flame_site_intern_dynamic (FlameSite *site, const char *name);

/* The entry for a call of a script's @function, inside the scope whose entry is @outer. */
guint32 flame_site_intern_script (guint32 function, guint32 outer);

/* If @entry is the automatic slot of the very function that @caller lies in, mutes it: the function
 * has a slot of its own. */
gboolean flame_site_mute_if_own (guint32 entry, gconstpointer caller);
