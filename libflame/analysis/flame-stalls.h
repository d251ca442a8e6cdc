#pragma once

#include "libflame/model/flame-profile-private.h"

FLAME_SHARED_BEGIN

typedef struct
{
  const FlameThread *thread;
  const FlameStall *stall;
  GArray *path;        /* guint32 labels, outermost first: scopes, then sampled functions */
  guint32 system_call; /* the label of the library function that the culprit was in, or 0 */
} FlameCulprit;

/* A FlameCulprit for each stall, worst first. The profile must outlive them. */
GArray *flame_stalls_list (FlameProfile *profile);

/* "212 ms, computing, in reflow ← GtkLabel::notify::label ← on_timeout" */
char *flame_culprit_describe (FlameProfile *profile, const FlameCulprit *culprit);

FLAME_SHARED_END
