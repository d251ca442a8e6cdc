#pragma once

#include "gtk-viewer/layout/flame-timeline-layout.h"

#define FLAME_NO_NODE G_MAXUINT32

/* In a flame graph the axis is a tree's offsets, and each depth is a band. */

static inline FlameRange
flame_node_get_range (const FlameNode *node)
{
  gint64 start_ns = MIN (node->offset_ns, FLAME_MAX_TIME_NS);

  return (FlameRange){ start_ns, start_ns + MIN (node->total_ns, FLAME_MAX_TIME_NS) };
}

/* Appends a FlameBox for each visible node of @depth, from left to right. The cost follows the
 * viewport's width, not the number of nodes. */
void flame_layout_nodes (const FlameTree *tree, guint depth, const FlameBand *band, GArray *boxes);

/* The node of @depth that covers @offset_ns, or FLAME_NO_NODE. O(log n). */
guint32 flame_tree_pick (const FlameTree *tree, guint depth, gint64 offset_ns);

/* The names along the way to @node, as an array of guint32. They find it again in a later tree. */
GArray *flame_tree_get_path (const FlameTree *tree, guint32 node);

/* The node at the end of @path, or FLAME_NO_NODE. */
guint32 flame_tree_find_path (const FlameTree *tree, const GArray *path);

static inline guint32
flame_tree_get_name (const FlameTree *tree, guint32 node)
{
  return tree->nodes[node].name;
}
