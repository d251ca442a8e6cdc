#pragma once

#include <glib.h>

/* Records of one size, numbered in the order in which they are added. Each begins with a key, of
 * whole 32-bit words without padding, and no key is there twice. Record 0 is there from the start:
 * it is all zeros, and no key finds it. */
typedef struct _FlamePool FlamePool;

FlamePool *flame_pool_new (gsize key_size, gsize record_size);
void flame_pool_free (FlamePool *self);

/* Finds or adds the record with @key. The rest of a new one is zeros. */
guint32 flame_pool_intern (FlamePool *self, gconstpointer key);

/* Valid until the next record is added. The records lie side by side. */
gpointer flame_pool_get (FlamePool *self, guint32 id);
guint flame_pool_get_length (FlamePool *self);

/* Like flame_pool_intern(), but gives the record. */
gpointer flame_pool_ensure (FlamePool *self, gconstpointer key);

/* A copy of the records, which is shared with earlier calls for as long as none is added. */
GBytes *flame_pool_copy (FlamePool *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FlamePool, flame_pool_free)
