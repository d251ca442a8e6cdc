#pragma once

#include "libflame/model/flame-profile-private.h"

FLAME_SHARED_BEGIN

/* A name in a tree or a table is the name_id of a label, with this bit if it comes from samples.
 * So what is estimated of a function never adds to what is measured of a scope of the same name. */
#define FLAME_FUNCTION (1u << 31)

static inline const FlameLabel *
flame_profile_get_name_label (FlameProfile *self, guint32 name)
{
  return &self->labels[name & ~FLAME_FUNCTION];
}

typedef struct
{
  guint32 label; /* any of the labels that have its name */
  guint32 name;
  guint32 parent;
  guint32 first_child; /* the children lie side by side, heaviest first */
  guint32 n_children;
  guint32 depth;
  gint64 offset_ns; /* its left edge in a flame graph */
  gint64 n_calls;
  gint64 n_kept;
  gint64 total_ns;   /* at least the sum of its children's */
  gint64 self_ns;    /* what none of its children covers */
  gint64 sampled_ns; /* of a scope: what the functions among its children cover */
  gint64 max_ns;
  gint64 cpu_ns;
  gint64 located_ns; /* how much of the total is that of its label's location */
} FlameNode;

/* The figure that people see: for a scope, the same with samples as without. */
static inline gint64
flame_node_get_self_time (const FlameNode *self)
{
  return flame_add_saturating (self->self_ns, self->sampled_ns);
}

/* All threads of a profile, merged by the names along each call path. As far as the profile shows
 * them, the functions of samples hang below the scope that was open. Immutable and ref-counted.
 * Node 0 is the root, whose total is the sum of its children's. Nodes are in breadth-first order,
 * so those of one depth lie side by side, by offset. */
typedef struct
{
  FlameProfile *profile;
  FlameNode *nodes;
  guint n_nodes;
  guint max_depth;
  gboolean timeline_only; /* made for a range, so it lacks calls that were only counted */
  gboolean truncated;     /* inverted, and some chains of callers stop short */
} FlameTree;

/* With a NULL @range, from the tallies: every call, at a cost that follows the number of paths.
 * Otherwise from the timeline's scopes, clipped to @range, and its samples in @range. */
FlameTree *flame_tree_new (FlameProfile *profile, const FlameRange *range);

/* Bottom-up: the root's children are the names by self time, and a node's children its callers.
 * A node's self time is that of the chains which end in it. So that the cost stays linear, the
 * lightest chains of a very deep or large tree lose their outer callers, but none of their time. */
FlameTree *flame_tree_invert (const FlameTree *self);

/* The node after @index, depth first. After the last one, the root. */
guint32 flame_tree_get_next (const FlameTree *self, guint32 index);

FlameTree *flame_tree_ref (FlameTree *self);
void flame_tree_unref (FlameTree *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FlameTree, flame_tree_unref)

FLAME_SHARED_END
