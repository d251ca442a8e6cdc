/* Interning, for labels, paths, stacks and trees. A GHashTable would take an allocation for each
 * key, and these come by the million. */

#include "libflame/model/flame-pool.h"

struct _FlamePool
{
  gsize key_size;
  gsize record_size;
  GArray *records;
  GBytes *copy;

  guint32 *slots; /* open addressing, never more than half full; 0 is an empty slot */
  guint n_bits;
};

FlamePool *
flame_pool_new (gsize key_size, gsize record_size)
{
  FlamePool *self = g_new (FlamePool, 1);

  *self = (FlamePool){ key_size, record_size, g_array_new (FALSE, TRUE, record_size) };
  g_array_set_size (self->records, 1);
  return self;
}

void
flame_pool_free (FlamePool *self)
{
  g_array_unref (self->records);
  g_bytes_unref (self->copy);
  g_free (self->slots);
  g_free (self);
}

gpointer
flame_pool_get (FlamePool *self, guint32 id)
{
  return self->records->data + id * self->record_size;
}

guint
flame_pool_get_length (FlamePool *self)
{
  return self->records->len;
}

/* The slot that has @key, or the empty one where it belongs. */
static guint32 *
find_slot (FlamePool *self, gconstpointer key)
{
  guint64 hash = 0;
  gsize i;

  for (i = 0; i < self->key_size; i += sizeof (guint32))
    {
      guint32 word;

      memcpy (&word, (const char *) key + i, sizeof word);
      hash = (hash ^ hash >> 32 ^ word) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
    }

  i = hash >> (64 - self->n_bits);
  while (self->slots[i] != 0 &&
         memcmp (flame_pool_get (self, self->slots[i]), key, self->key_size) != 0)
    i = (i + 1) & (((gsize) 1 << self->n_bits) - 1);
  return &self->slots[i];
}

guint32
flame_pool_intern (FlamePool *self, gconstpointer key)
{
  guint32 *slot;

  if (self->records->len > ((gsize) 1 << self->n_bits) / 2)
    {
      self->n_bits += 2;
      g_free (self->slots);
      self->slots = g_new0 (guint32, (gsize) 1 << self->n_bits);
      for (guint32 id = 1; id < self->records->len; id++)
        *find_slot (self, flame_pool_get (self, id)) = id;
    }

  if (*(slot = find_slot (self, key)) == 0)
    {
      *slot = self->records->len;
      g_array_set_size (self->records, *slot + 1);
      memcpy (flame_pool_get (self, *slot), key, self->key_size);
      g_clear_pointer (&self->copy, g_bytes_unref);
    }

  return *slot;
}

gpointer
flame_pool_ensure (FlamePool *self, gconstpointer key)
{
  return flame_pool_get (self, flame_pool_intern (self, key));
}

GBytes *
flame_pool_copy (FlamePool *self)
{
  if (self->copy == NULL)
    self->copy = g_bytes_new (self->records->data, self->records->len * self->record_size);
  return g_bytes_ref (self->copy);
}
