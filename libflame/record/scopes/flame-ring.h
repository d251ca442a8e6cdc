#pragma once

#include "libflame/record/flame-storage.h"

/* One thread's end of the timeline: a ring of blocks that all threads share, without a lock. Once
 * there is no fresh block, the oldest is reused. A scope is written after its children, so what
 * remains always has its parents. */
typedef struct
{
  FlameRecord *records;
  FlameStoredBlock *block;
  guint32 n_records;
  guint32 limit; /* below it there is room for a wide record; 0 while no block is open */
  guint64 last_end;

  FlameStorage *storage;
  guint64 ticket;
  guint32 thread;
  guint32 epoch;
} FlameRingWriter;

/* FALSE if every block is in another thread's hands; the record then counts as dropped. */
gboolean flame_ring_writer_advance (FlameRingWriter *self, guint64 end);

/* Lets other threads reuse the block. If none has by the next record, this one reopens it. */
void flame_ring_writer_seal (FlameRingWriter *self);

void flame_ring_writer_set_epoch (FlameRingWriter *self, guint32 epoch);

/* @extra is the CPU time or the bits of a value. */
void flame_ring_writer_add (FlameRingWriter *self,
                            FlameRecordKind kind,
                            guint32 id,
                            guint64 start,
                            guint64 end,
                            guint32 flags,
                            guint64 extra);

static inline guint64
flame_record_make_head (guint kind, guint32 id, guint64 duration)
{
  return (guint64) kind << FLAME_KIND_SHIFT | (guint64) id << FLAME_DURATION_BITS | duration;
}

static inline gboolean
flame_ring_writer_has_room (const FlameRingWriter *self)
{
  return self->n_records < self->limit;
}

/* Only if it has room. */
static inline void
flame_ring_writer_put (FlameRingWriter *self, guint64 head, guint64 end)
{
  FlameRecord *record = &self->records[self->n_records++];

  FLAME_STORE (record->head, head);
  FLAME_STORE (record->end, end);
}

static inline void
flame_ring_writer_publish (FlameRingWriter *self, guint64 end)
{
  self->last_end = end;
  FLAME_RELEASE (self->block->n_records, self->n_records);
}
