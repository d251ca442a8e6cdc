/* A tree whose nodes are found by their parent and a number. */

#include "libflame/analysis/flame-trie.h"

#include "libflame/model/flame-pool.h"

/* A node's entry in the index. Deep stacks seldom branch, so the child that was asked for last is
 * tried before the hash table, which in a large trie is not in the processor's cache. */
typedef struct
{
  guint32 parent;
  guint32 key;
  guint32 last_child;
} Link;

struct _FlameTrie
{
  FlamePool *index; /* of Link */
  GArray *records;
  gsize record_size;
};

FlameTrie *
flame_trie_new (gsize record_size)
{
  FlameTrie *self = g_new0 (FlameTrie, 1);

  self->index = flame_pool_new (offsetof (Link, last_child), sizeof (Link));
  self->records = g_array_set_size (g_array_new (FALSE, TRUE, record_size), 1);
  self->record_size = record_size;
  return self;
}

void
flame_trie_free (FlameTrie *self)
{
  flame_pool_free (self->index);
  g_array_unref (self->records);
  g_free (self);
}

guint32
flame_trie_descend (FlameTrie *self, guint32 parent, guint32 key)
{
  const Link *links = flame_pool_get (self->index, 0);
  guint32 node = links[parent].last_child;

  if (node != 0 && links[node].key == key)
    return node;

  node = flame_pool_intern (self->index, &(Link){ parent, key });
  ((Link *) flame_pool_get (self->index, parent))->last_child = node;
  if (node >= self->records->len)
    g_array_set_size (self->records, node + 1);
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
