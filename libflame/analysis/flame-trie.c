/* A tree whose nodes are found by their parent and a number. */

#include "libflame/analysis/flame-trie.h"

#include "libflame/model/flame-pool.h"

struct _FlameTrie
{
  FlamePool *index; /* of pairs of a parent and a key */
  GArray *records;
  gsize record_size;
};

FlameTrie *
flame_trie_new (gsize record_size)
{
  FlameTrie *self = g_new0 (FlameTrie, 1);

  self->index = flame_pool_new (sizeof (guint32[2]), sizeof (guint32[2]));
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
  guint32 node = flame_pool_intern (self->index, (guint32[]){ parent, key });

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
