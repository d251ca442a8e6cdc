#include "libflame/analysis/flame-trie.h"

#include "libflame/model/flame-thread-builder.h"

struct _FlameTrie
{
  FlameThreadBuilder *index; /* never built: only its numbering of paths is used */
  GArray *records;
  gsize record_size;
};

FlameTrie *
flame_trie_new (gsize record_size)
{
  FlameTrie *self = g_new0 (FlameTrie, 1);

  self->index = flame_thread_builder_new (0, 0);
  self->records = g_array_set_size (g_array_new (FALSE, TRUE, record_size), 1);
  self->record_size = record_size;
  return self;
}

void
flame_trie_free (FlameTrie *self)
{
  flame_thread_builder_free (self->index);
  g_array_unref (self->records);
  g_free (self);
}

guint32
flame_trie_descend (FlameTrie *self, guint32 parent, guint32 key)
{
  guint32 node = flame_thread_builder_add_path (self->index, parent, key);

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
