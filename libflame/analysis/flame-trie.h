#pragma once

#include <glib.h>

/* Finds a record by a sequence of numbers, such as the names along a stack. Node 0 is the root,
 * and a node's number is greater than its parent's. */
typedef struct _FlameTrie FlameTrie;

FlameTrie *flame_trie_new (gsize record_size);
void flame_trie_free (FlameTrie *self);

/* Finds or adds a child, whose record starts as zeros. */
guint32 flame_trie_descend (FlameTrie *self, guint32 parent, guint32 key);

/* Valid until the next node is added. The records lie side by side. */
gpointer flame_trie_get (FlameTrie *self, guint32 node);
guint flame_trie_get_length (FlameTrie *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FlameTrie, flame_trie_free)
