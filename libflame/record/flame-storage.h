#pragma once

#include <pthread.h>

#include "libflame/capture/flame-capture.h"
#include "libflame/capture/flame-session.h"
#include "libflame/record/flame-settings.h"

/* The memory in which this process writes its capture: a mapped file or, failing that, private. */
typedef struct
{
  FlameStoredHeader *header;
  FlameGeometry geometry;
  guint number; /* in the session; 0 if it is in private memory */

  /* The bytes of each region that may be touched. Each publishes its pages. */
  gsize reserved[FLAME_N_REGIONS];
  gsize mapped[FLAME_N_REGIONS]; /* the bytes of each that have not been given back */
  FLAME_ALIGNED gint64 room;     /* how many more bytes of the file system it may take */
  pthread_mutex_t reserve_lock;
  guint32 is_disk_full;
  gboolean has_holes;

  /* The ring's: how many blocks have been handed out, and how many were offered for reuse. */
  FLAME_ALIGNED guint64 n_tickets;
  guint64 n_turns;
} FlameStorage;

/* Falls back on private memory, and says so. NULL if there is none of that either. */
/* A process has one at a time. The watcher may make it, so this allocates nothing. */
FlameStorage *
flame_storage_new (FlameSession *session, const FlameSettings *wanted, gboolean was_forked);
void flame_storage_free (FlameStorage *self);

/* Makes the first @n_items of a region safe to touch. FALSE if the region or the disk is full. */
gboolean flame_storage_reserve (FlameStorage *self, FlameRegionId region, gsize n_items);

/* The same for one block's records, with no lock, so that no thread waits for another's pages. */
gboolean flame_storage_reserve_block (FlameStorage *self, gsize index);

/* Gives back address space that it has not used yet, if the process's limit on that is tight. */
void flame_storage_fit_address_limit (FlameStorage *self);

/* Takes the next item of a region, reserved and counted in @n_used, unless that would pass @limit.
 * Returns its index, or -1. A reader may see it while it is still zero. */
gint64
flame_storage_take (FlameStorage *self, FlameRegionId region, guint32 *n_used, guint32 limit);

/* Copies whole words to where another thread may be reading. */
void flame_storage_write (gpointer target, gconstpointer source, gsize size);

/* For a call that has nowhere else to be counted. */
void flame_storage_count_lost_call (FlameStorage *self, guint32 epoch);

static inline gpointer
flame_storage_get (const FlameStorage *self, FlameRegionId region, gsize index)
{
  const FlameRegion *items = &self->geometry.regions[region];

  return (char *) self->header + items->offset + index * items->item_size;
}

static inline guint32
flame_storage_get_capacity (const FlameStorage *self, FlameRegionId region)
{
  return self->geometry.regions[region].n_items;
}
