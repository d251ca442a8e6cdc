/* Places the nodes of a tree as the boxes of a flame graph, and finds them again. */

#include "gtk-viewer/layout/flame-graph-layout.h"

#include "libflame/base/flame-bisect.h"

/* The first node from @low on that lies deeper than @depth, or in it and ends after @offset_ns. */
static guint32
find_node (const FlameTree *tree, guint32 low, guint depth, gint64 offset_ns)
{
  const FlameNode *nodes = tree->nodes;

  return FLAME_BISECT (
      i, low, tree->n_nodes,
      nodes[i].depth > depth ||
          (nodes[i].depth == depth && flame_node_get_range (&nodes[i]).end_ns > offset_ns));
}

static gboolean
starts_by (const FlameTree *tree, guint32 node, guint depth, gint64 offset_ns)
{
  return node < tree->n_nodes && tree->nodes[node].depth == depth &&
         tree->nodes[node].offset_ns <= offset_ns;
}

void
flame_layout_nodes (const FlameTree *tree, guint depth, const FlameBand *band, GArray *boxes)
{
  const FlameViewport *viewport = band->viewport;
  gint64 narrow_ns = flame_viewport_get_duration (viewport, FLAME_BOX_MIN_WIDTH);
  gint64 last_ns = flame_viewport_get_time (viewport, viewport->width - 0.5);
  guint32 index = find_node (tree, 0, depth, flame_viewport_get_time (viewport, 0.5));

  for (; starts_by (tree, index, depth, last_ns); index++)
    {
      FlameRange range = flame_node_get_range (&tree->nodes[index]);
      FlameBox box = {
        .name = flame_tree_get_name (tree, index),
        .id = index,
        .duration_ns = tree->nodes[index].total_ns,
        .cpu_ns = tree->nodes[index].cpu_ns,
      };

      if (box.duration_ns < narrow_ns)
        {
          index = find_node (tree, index + 1, depth, range.start_ns + narrow_ns) - 1;
          range.end_ns = flame_node_get_range (&tree->nodes[index]).end_ns;
          box.kind = FLAME_BOX_MERGED;
          if (index != box.id)
            box.name = 0;
        }

      box.rect = flame_box_place (viewport, range, band->y, band->height);
      flame_boxes_add (boxes, &box);
    }
}

guint32
flame_tree_pick (const FlameTree *tree, guint depth, gint64 offset_ns)
{
  guint32 node = find_node (tree, 0, depth, offset_ns);

  return starts_by (tree, node, depth, offset_ns) ? node : FLAME_NO_NODE;
}

GArray *
flame_tree_get_path (const FlameTree *tree, guint32 node)
{
  GArray *path = g_array_new (FALSE, FALSE, sizeof (guint32));

  g_array_set_size (path, tree->nodes[node].depth);
  for (; node != 0; node = tree->nodes[node].parent)
    g_array_index (path, guint32, tree->nodes[node].depth - 1) = flame_tree_get_name (tree, node);

  return path;
}

guint32
flame_tree_find_path (const FlameTree *tree, const GArray *path)
{
  guint32 node = 0;

  for (guint i = 0; i < path->len; i++)
    {
      guint32 end = tree->nodes[node].first_child + tree->nodes[node].n_children;

      for (node = tree->nodes[node].first_child; node < end; node++)
        if (flame_tree_get_name (tree, node) == g_array_index (path, guint32, i))
          break;

      if (node == end)
        return FLAME_NO_NODE;
    }

  return node;
}
