/* Copies parts of a capture out of its file, or out of memory, in the order that the protocol
 * needs. */

#include "libflame/collect/flame-capture-file.h"

#include <errno.h>
#include <unistd.h>

void
flame_copy_words (gpointer target, gconstpointer source, gsize size)
{
  for (gsize i = 0; i < size / sizeof (guint64); i++)
    {
      guint64 word = FLAME_ACQUIRE (((const guint64 *) source)[i]);

      memcpy ((char *) target + i * sizeof word, &word, sizeof word);
    }
}

static void
read_at (FlameCaptureFile *self, gsize offset, gpointer buffer, gsize size)
{
  if (self->memory != NULL)
    flame_copy_words (buffer, (const char *) self->memory + offset, size);
  else if (TEMP_FAILURE_RETRY (pread (self->fd, buffer, size, offset)) != (gssize) size)
    {
      memset (buffer, 0, size);
      self->is_damaged = TRUE;
    }

  /* The kernel copies in no promised order, but each copy is to come after the one before. */
  FLAME_READ_FENCE ();
}

gboolean
flame_capture_file_update (FlameCaptureFile *self)
{
  FlameStoredHeader header;

  read_at (self, 0, &header, sizeof header);
  if (header.magic != FLAME_CAPTURE_MAGIC || header.buffer_size < FLAME_MIN_BUFFER_SIZE ||
      header.buffer_size > FLAME_MAX_BUFFER_SIZE)
    {
      self->is_damaged = TRUE;
      return FALSE;
    }

  if (self->geometry.size == 0)
    flame_geometry_init (&self->geometry, header.buffer_size, header.has_cpu_time);
  header.program[sizeof header.program - 1] = '\0';
  self->header = header;
  return TRUE;
}

void
flame_capture_file_read (FlameCaptureFile *self,
                         FlameRegionId id,
                         gsize index,
                         gpointer buffer,
                         gsize size)
{
  const FlameRegion *region = &self->geometry.regions[id];

  if (size == 0)
    return;

  if (index < region->n_items && size <= (region->n_items - index) * region->item_size)
    read_at (self, region->offset + index * region->item_size, buffer, size);
  else
    {
      memset (buffer, 0, size);
      self->is_damaged = TRUE;
    }
}

gpointer
flame_capture_file_read_items (FlameCaptureFile *self, FlameRegionId id, guint32 *n_items)
{
  const FlameRegion *region = &self->geometry.regions[id];
  gpointer items;

  if (*n_items > region->n_items)
    {
      *n_items = region->n_items;
      self->is_damaged = TRUE;
    }

  items = g_malloc_n (*n_items, region->item_size);
  flame_capture_file_read (self, id, 0, items, *n_items * region->item_size);
  return items;
}

void
flame_capture_file_read_guarded (FlameCaptureFile *self,
                                 FlameRegionId id,
                                 gsize index,
                                 gpointer items,
                                 gsize n_items,
                                 guint64 ignored_bits)
{
  gsize n_words = self->geometry.regions[id].item_size / sizeof (guint64);
  gsize size = n_items * n_words * sizeof (guint64);
  g_autofree guint64 *before = g_malloc0 (size);
  g_autofree guint64 *after = g_malloc0 (size);

  flame_capture_file_read (self, id, index, before, size);
  flame_capture_file_read (self, id, index, items, size);
  flame_capture_file_read (self, id, index, after, size);

  for (gsize i = 0; i < n_items * n_words; i += n_words)
    ((guint64 *) items)[i] = ((before[i] ^ after[i]) & ~ignored_bits) == 0 ? before[i] : 0;
}
