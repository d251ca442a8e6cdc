#include "libflame/collect/flame-source.h"

#include <errno.h>
#include <unistd.h>

#include "libflame/record/flame-settings.h"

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
read_at (FlameSource *self, gsize offset, gpointer buffer, gsize size)
{
  if (self->memory != NULL)
    flame_copy_words (buffer, (const char *) self->memory + offset, size);
  else if (TEMP_FAILURE_RETRY (pread (self->fd, buffer, size, offset)) != (gssize) size)
    {
      memset (buffer, 0, size);
      self->is_damaged = TRUE;
    }
}

gboolean
flame_source_update (FlameSource *self)
{
  FlameStoredHeader header;

  read_at (self, 0, &header, sizeof header);
  if (header.magic != FLAME_STORAGE_MAGIC || header.buffer_size < FLAME_MIN_BUFFER_SIZE ||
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
flame_source_read (FlameSource *self, FlameRegionId id, gsize index, gpointer buffer, gsize size)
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
flame_source_read_items (FlameSource *self, FlameRegionId id, guint32 *n_items)
{
  const FlameRegion *region = &self->geometry.regions[id];
  gpointer items;

  if (*n_items > region->n_items)
    {
      *n_items = region->n_items;
      self->is_damaged = TRUE;
    }

  items = g_malloc_n (*n_items, region->item_size);
  flame_source_read (self, id, 0, items, *n_items * region->item_size);
  return items;
}
