#pragma once

/* A tree starts as a draft: a trie of FlameNode, in which only self times are known. */

#include "libflame/analysis/flame-tree.h"
#include "libflame/analysis/flame-trie.h"

/* Finds or adds the child of @parent with the name of @label. @kind is FLAME_FUNCTION or 0. */
static inline guint32
flame_draft_descend (FlameTrie *draft,
                     FlameProfile *profile,
                     guint32 parent,
                     guint32 label,
                     guint32 kind)
{
  guint32 name =
      profile->labels[label].name_id | (profile->show == FLAME_SHOW_NAMES ? FLAME_FUNCTION : kind);
  guint32 index = flame_trie_descend (draft, parent, name);
  FlameNode *node = flame_trie_get (draft, index);

  node->parent = parent;
  node->name = name;
  if (node->label != label && profile->labels[node->label].file[0] == '\0')
    node->label = label;
  return index;
}

/* Of two functions with one name, a node has the location of the one that took longer. */
static inline void
flame_draft_locate (FlameNode *node, FlameProfile *profile, guint32 label, gint64 total_ns)
{
  if (profile->labels[label].file[0] != '\0' && total_ns > node->located_ns)
    {
      node->label = label;
      node->located_ns = total_ns;
    }
}

/* Where the samples of one path of a thread go. */
typedef struct
{
  guint32 node;
  gint64 self_ns; /* the time that they can explain */
} FlameHost;

/* Hangs the samples of @thread in @range, which may be NULL, below its scopes. @hosts has an item
 * for each path, and is used up. */
void flame_draft_hang_samples (FlameTrie *draft,
                               FlameProfile *profile,
                               const FlameThread *thread,
                               const FlameRange *range,
                               FlameHost *hosts);

/* Sums the totals, and puts the nodes in order. */
FlameTree *flame_draft_finish (FlameTrie *draft, FlameProfile *profile);
