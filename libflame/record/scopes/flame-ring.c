/* Hands the blocks of the timeline to threads, and takes the oldest back when none is left. */

#include "libflame/record/scopes/flame-ring.h"

#include "libflame/base/flame-errno.h"

static guint32
get_limit (const FlameStorage *storage)
{
  return storage->geometry.regions[FLAME_REGION_RECORDS].item_size / sizeof (FlameRecord) - 1;
}

static void
note_dropped (FlameStorage *storage, guint32 thread_index, guint64 end)
{
  FlameStoredThread *thread = flame_storage_get (storage, FLAME_REGION_THREADS, thread_index);
  guint64 until = FLAME_LOAD (thread->dropped_until);

  while (until < end && !FLAME_SWAP (thread->dropped_until, until, end))
    ;
}

static gint64
take_fresh_block (FlameStorage *storage)
{
  const FlameRegion *records = &storage->geometry.regions[FLAME_REGION_RECORDS];
  guint32 limit = records->n_items;
  gint64 index;

  if (FLAME_LOAD (storage->is_disk_full))
    limit = storage->reserved[FLAME_REGION_RECORDS] / records->item_size;

  index = flame_storage_take (storage, FLAME_REGION_BLOCKS, &storage->header->n_blocks, limit);

  /* A block without pages keeps the ticket 0, so nobody will touch it. */
  return index >= 0 && flame_storage_reserve_block (storage, index) ? index : -1;
}

/* Goes round the ring, twice at most. A slow thread keeps its block open for long, so that block
 * holds newer records than its neighbours: the first lap passes over blocks that were sealed
 * lately. Each thread seals its blocks in order, so it also loses them in order. */
static gint64
take_oldest_block (FlameStorage *storage)
{
  guint32 n_blocks = FLAME_ACQUIRE (storage->header->n_blocks);

  for (guint32 attempt = 0; n_blocks > 0 && attempt < 2 * n_blocks; attempt++)
    {
      guint64 turn = FLAME_FETCH_ADD (storage->n_turns, 1);
      FlameStoredBlock *block = flame_storage_get (storage, FLAME_REGION_BLOCKS, turn % n_blocks);
      guint64 ticket = FLAME_ACQUIRE (block->ticket);
      guint64 age = FLAME_LOAD (storage->n_tickets) - FLAME_LOAD (block->sealed_at_ticket);

      if (ticket == 0 || ticket % 2 == 1 || (attempt < n_blocks && age < n_blocks / 2))
        continue;

      /* Noted first: a reader that misses the block must learn why. */
      note_dropped (storage, FLAME_LOAD (block->thread), FLAME_LOAD (block->last_end));
      if (!FLAME_SWAP (block->ticket, ticket, FLAME_BLOCK_CHANGING))
        continue;

      /* A reader that sees any of the new content must also see that the ticket has changed. */
      FLAME_WRITE_FENCE ();
      return (gint64) (turn % n_blocks);
    }
  return -1;
}

static gboolean
reopen_block (FlameRingWriter *self)
{
  guint64 sealed = self->ticket;

  return self->block != NULL && self->n_records < get_limit (self->storage) &&
         FLAME_SWAP (self->block->ticket, sealed, self->ticket + 1);
}

static gboolean
open_next_block (FlameRingWriter *self)
{
  gint64 index = take_fresh_block (self->storage);

  if (index < 0)
    index = take_oldest_block (self->storage);
  if (index < 0)
    return FALSE;

  self->block = flame_storage_get (self->storage, FLAME_REGION_BLOCKS, index);
  self->records = flame_storage_get (self->storage, FLAME_REGION_RECORDS, index);
  self->n_records = 0;
  self->ticket = 2 * (FLAME_FETCH_ADD (self->storage->n_tickets, 1) + 1);

  FLAME_STORE (self->block->n_records, 0);
  FLAME_STORE (self->block->thread, self->thread);
  FLAME_STORE (self->block->epoch, self->epoch);
  FLAME_RELEASE (self->block->ticket, self->ticket + 1);
  return TRUE;
}

gboolean
flame_ring_writer_advance (FlameRingWriter *self, guint64 end)
{
  FLAME_KEEP_ERRNO ();

  flame_ring_writer_seal (self);
  if (!reopen_block (self) && !open_next_block (self))
    {
      note_dropped (self->storage, self->thread, end);
      return FALSE;
    }

  self->limit = get_limit (self->storage);
  return TRUE;
}

void
flame_ring_writer_seal (FlameRingWriter *self)
{
  if (self->limit == 0)
    return;

  self->limit = 0;
  FLAME_STORE (self->block->last_end, self->last_end);
  FLAME_STORE (self->block->sealed_at_ticket, FLAME_LOAD (self->storage->n_tickets));
  FLAME_RELEASE (self->block->ticket, self->ticket);
}

void
flame_ring_writer_set_epoch (FlameRingWriter *self, guint32 epoch)
{
  flame_ring_writer_seal (self);
  self->block = NULL;
  self->epoch = epoch;
}

void
flame_ring_writer_add (FlameRingWriter *self,
                       FlameRecordKind kind,
                       guint32 id,
                       guint64 start,
                       guint64 end,
                       guint32 flags,
                       guint64 extra)
{
  if (!flame_ring_writer_has_room (self) && !flame_ring_writer_advance (self, end))
    return;

  if (flags == 0 && extra == 0 && end - start <= FLAME_DURATION_MASK)
    flame_ring_writer_put (self, flame_record_make_head (kind, id, end - start), end);
  else
    {
      flame_ring_writer_put (self, flame_record_make_head (kind | FLAME_RECORD_WIDE, id, flags),
                             end);
      flame_ring_writer_put (self, start, extra);
    }
  flame_ring_writer_publish (self, MAX (end, self->last_end));
}
