#pragma once

#include "libflame/analysis/flame-table.h"

FLAME_SHARED_BEGIN

typedef struct
{
  const FlameThread *thread;
  const FlameStall *stall;
  GArray *path;        /* guint32 labels, outermost first: scopes, then sampled functions */
  guint32 system_call; /* the label of the library function that the culprit was in, or 0 */
  guint n_scopes;      /* how many of the labels in the path are scopes */
} FlameCulprit;

/* A FlameCulprit for each stall, worst first. The profile must outlive them. */
GArray *flame_stalls_list (FlameProfile *profile);

/* How many there were: more than are listed, once a long recording has kept only the worst. */
gint64 flame_stalls_count (FlameProfile *profile, gint64 *stalled_ns);

/* As if each stall were a call of one scope. With none, a length is at most the threshold. */
FlameFigure flame_stalls_get_figure (FlameProfile *profile, FlameColumn column);

/* Whether any main loop was watched, without which having no stalls means nothing. */
gboolean flame_stalls_were_watched (FlameProfile *profile);

/* "212 ms, computing, in reflow ← GtkLabel::notify::label ← on_timeout" */
char *flame_culprit_describe (FlameProfile *profile, const FlameCulprit *culprit);

FLAME_SHARED_END
