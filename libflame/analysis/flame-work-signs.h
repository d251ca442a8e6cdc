#pragma once

/* What libraries, their functions and GTK's scopes tell of the kind of work that is being done. */

#include "libflame/model/flame-profile-private.h"

typedef struct
{
  guint8 work; /* a FlameWork */

  /* Within work of one rank, only that of a higher one is told apart: Pango that draws glyphs for
   * GSK is still rendering, but Fontconfig under either is not. 0 if the work is unknown. */
  guint8 rank;
} FlameWorkSign;

/* One for each frame of @profile, which owns them. Any thread may ask. */
const FlameWorkSign *flame_work_get_frame_signs (FlameProfile *profile);

/* What GTK does in the scope @name itself, if nothing on the stack tells more. */
FlameWork flame_work_find_for_scope (const char *name);

/* Whether a scope so named is one of the steps by which GTK gets to its widgets in every frame. */
gboolean flame_scope_is_frame_routine (const char *name);
