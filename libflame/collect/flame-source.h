#pragma once

#include "libflame/record/flame-layout.h"

/* One process's storage, for reading. That process may be writing to it, and may have damaged it,
 * so all is copied out before it is looked at. Another process's file is never mapped: a hole or a
 * truncation in it would raise SIGBUS. */
typedef struct
{
  gconstpointer memory; /* or NULL, and then: */
  int fd;

  FlameStoredHeader header;
  FlameGeometry geometry;
  gboolean is_damaged; /* stays set */
} FlameSource;

/* Copies the header anew. FALSE if it is no storage. */
gboolean flame_source_update (FlameSource *self);

/* Copies @size bytes from an item on, word by word in ascending order. What is not there is zero.
 */
void
flame_source_read (FlameSource *self, FlameRegionId id, gsize index, gpointer buffer, gsize size);

/* A copy of the first @n_items, which are lessened to what the region can hold. Free it. */
gpointer flame_source_read_items (FlameSource *self, FlameRegionId id, guint32 *n_items);

/* From memory that another thread writes. Each word is acquired. */
void flame_copy_words (gpointer target, gconstpointer source, gsize size);
