#pragma once

#include "libflame/model/flame-profile-private.h"

FLAME_SHARED_BEGIN

typedef enum
{
  FLAME_STEP_ENTER,
  FLAME_STEP_LEAVE,
  FLAME_STEP_GAP, /* time in a scope, or between outermost ones, that no kept child accounts for */
} FlameStepKind;

typedef struct
{
  FlameStepKind kind;
  guint row;
  gint64 start_ns;
  gint64 end_ns;
  const FlameEvent *scope; /* for a gap, the scope around it, or NULL in row 0 */
} FlameStep;

/* Goes through a thread's timeline as a tree, in the order of time. Skips scopes that have no
 * parent. The profile must outlive it. */
typedef struct _FlameWalk FlameWalk;

FlameWalk *flame_walk_new (FlameProfile *profile, const FlameThread *thread);
gboolean flame_walk_next (FlameWalk *self, FlameStep *step);

/* A gap counts if its ends differ once both are rounded down to the minimum duration. */
gboolean flame_gap_is_shown (gint64 start_ns, gint64 end_ns, gint64 min_duration_ns);

/* The neighbours of a scope in the timeline, or NULL. O(log n). */
const FlameEvent *flame_scope_get_parent (const FlameThread *thread, const FlameEvent *scope);
const FlameEvent *flame_scope_get_first_child (const FlameThread *thread, const FlameEvent *scope);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FlameWalk, g_free)

FLAME_SHARED_END
