#pragma once

#include "libflame/analysis/flame-tree.h"

FLAME_SHARED_BEGIN

typedef struct
{
  guint32 line;
  gint64 weight_ns; /* with that of what the line calls */
} FlameLineShare;

/* Where in its source a function or a scope was sampled. A sample counts for one line at most: in a
 * recursion, for that of the innermost call. */
typedef struct
{
  GArray *lines;         /* FlameLineShare, by line, in the label's file */
  gint64 total_ns;       /* of all the samples in the function or scope */
  gint64 unplaced_ns;    /* of those among them that have no line */
  gint64 heaviest_ns;    /* of one line */
  guint32 heaviest_line; /* 0 if there is no line */
  gboolean is_of_stalls; /* threads were sampled only in stalls */
} FlameLineShares;

/* For the function or scope @label, in @ranges (FlameRange) or, if there are none, in the whole
 * recording. */
FlameLineShares *
flame_line_shares_new (FlameProfile *profile, const FlameLabel *label, const GArray *ranges);
void flame_line_shares_free (FlameLineShares *self);

gint64 flame_line_shares_get (const FlameLineShares *self, guint32 line);

/* The module that has the function @label or, for a scope, a function of the same file. NULL if
 * there is none, or if several have. */
const FlameModule *flame_label_find_module (const FlameLabel *label, FlameProfile *profile);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FlameLineShares, flame_line_shares_free)

FLAME_SHARED_END
