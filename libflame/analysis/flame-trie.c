/* A tree whose nodes are found by their parent and a number. */

#include "libflame/analysis/flame-trie.h"

#include "libflame/model/flame-pool.h"

/* Deep stacks seldom branch. So a node knows its first child and the one that was asked for last,
 * and only the others are in the hash table, which in a large trie is not in the processor's cache.
 */
typedef struct
{
  guint32 key;
  guint32 first_child;
  guint32 last_child;
} Link;

typedef struct
{
  guint32 parent;
  guint32 key;
  guint32 node;
} Branch;

struct _FlameTrie
{
  GArray *links;
  FlamePool *branches;
  GArray *records;
  gsize record_size;
};

FlameTrie *
flame_trie_new (gsize record_size)
{
  FlameTrie *self = g_new0 (FlameTrie, 1);

  self->links = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (Link)), 1);
  self->branches = flame_pool_new (offsetof (Branch, node), sizeof (Branch));
  self->records = g_array_set_size (g_array_new (FALSE, TRUE, record_size), 1);
  self->record_size = record_size;
  return self;
}

void
flame_trie_free (FlameTrie *self)
{
  g_array_unref (self->links);
  flame_pool_free (self->branches);
  g_array_unref (self->records);
  g_free (self);
}

guint32
flame_trie_descend (FlameTrie *self, guint32 parent, guint32 key)
{
  Link *links = (Link *) self->links->data;
  guint32 node = links[parent].last_child;
  guint32 *child = &links[parent].first_child;

  if (node != 0 && links[node].key == key)
    return node;

  if (*child != 0 && links[*child].key != key)
    child = &((Branch *) flame_pool_ensure (self->branches, &(Branch){ parent, key }))->node;
  node = links[parent].last_child = *child = *child ?: self->links->len;

  if (node == self->links->len)
    {
      g_array_append_vals (self->links, &(Link){ key }, 1);
      g_array_set_size (self->records, node + 1);
    }
  return node;
}

gpointer
flame_trie_get (FlameTrie *self, guint32 node)
{
  return self->records->data + node * self->record_size;
}

guint
flame_trie_get_length (FlameTrie *self)
{
  return self->records->len;
}
