/* Adds call paths to the capture, and to the index by which scopes find them. */

#include "libflame/record/scopes/flame-paths.h"

#include <sys/mman.h>

#include "libflame/capture/flame-mapping.h"

#define N_RESERVED_AHEAD 128

gboolean
flame_path_index_init (FlamePathIndex *self, const FlameStorage *storage)
{
  guint32 capacity = flame_storage_get_capacity (storage, FLAME_REGION_PATHS);

  self->mask = (1u << g_bit_storage (2 * capacity - 1)) - 1;
  self->slots = flame_map_private (2 * sizeof (guint64) * (self->mask + 1));
  if (self->slots != NULL)
    self->origins = (FlameScopeOrigin *) (self->slots + self->mask + 1);
  return self->slots != NULL;
}

void
flame_path_index_clear (FlamePathIndex *self)
{
  if (self->slots != NULL)
    munmap (g_steal_pointer (&self->slots), 2 * sizeof (guint64) * (self->mask + 1));
}

static guint32
get_limit (const FlameStorage *storage, FlamePathRank rank)
{
  guint32 capacity = flame_storage_get_capacity (storage, FLAME_REGION_PATHS);
  guint32 n_ordinary = capacity / 2 - flame_storage_get_capacity (storage, FLAME_REGION_THREADS);

  return rank == FLAME_PATH_ESSENTIAL  ? capacity
         : rank == FLAME_PATH_ORDINARY ? n_ordinary
                                       : n_ordinary / 4 * 3;
}

guint32
flame_path_index_add (FlamePathIndex *self,
                      FlameStorage *storage,
                      guint32 thread,
                      guint32 parent,
                      guint32 entry,
                      FlamePathRank rank)
{
  guint32 limit = get_limit (storage, rank);
  guint64 key = flame_path_make_key (parent, entry);
  FlameStoredPath *path;
  gint64 id;

  /* Readers copy the CPU time of every path that is counted, so it is reserved ahead. */
  if (storage->header->has_cpu_time)
    {
      limit = MIN (limit, FLAME_LOAD (storage->header->n_paths) + N_RESERVED_AHEAD);
      if (!flame_storage_reserve (storage, FLAME_REGION_CPU, limit))
        return 0;
    }
  if ((id = flame_storage_take (storage, FLAME_REGION_PATHS, &storage->header->n_paths, limit)) < 0)
    return 0;

  /* Readers pass it over until it has a parent, an entry and a call. */
  path = flame_storage_get (storage, FLAME_REGION_PATHS, id);
  FLAME_STORE (path->parent, parent);
  FLAME_STORE (path->thread, thread);
  FLAME_RELEASE (path->entry, entry);

  for (gsize slot = flame_path_index_first (self, parent, entry); parent != 0;
       slot = flame_path_index_next (self, key, slot))
    {
      guint64 empty = 0;

      if (FLAME_SWAP (self->slots[slot], empty, key << FLAME_ID_BITS | id))
        break;
    }
  return id;
}
