/* Reads the ring: the records that are new, and how much of the old has gone. */

#include "libflame/collect/flame-reader-private.h"

typedef struct
{
  FlameStoredBlock head;
  guint32 index;
} Block;

typedef struct
{
  FlameRecordKind kind;
  guint32 id;
  guint32 flags;
  guint64 start;
  guint64 end;
  guint64 extra;
} Record;

/* Gives how many of @records it takes up, or 0 if its second half is missing. */
static guint
decode (const FlameRecord *records, guint64 n_records, Record *record)
{
  guint kind = records->head >> FLAME_KIND_SHIFT;
  guint64 duration = records->head & FLAME_DURATION_MASK;

  *record = (Record){
    .kind = kind & FLAME_RECORD_KIND_MASK,
    .id = records->head >> FLAME_DURATION_BITS & FLAME_ID_MASK,
    .start = records->end - duration,
    .end = records->end,
  };
  if ((kind & FLAME_RECORD_WIDE) == 0)
    return 1;
  if (n_records < 2)
    return 0;

  record->flags = flame_reader_to_flags (duration);
  record->start = records[1].head;
  record->extra = records[1].end;
  return 2;
}

static gboolean
add_record (FlameReader *self, FlameReaderThread *thread, const Record *record)
{
  static const FlameTrackKind tracks[] = {
    [FLAME_RECORD_LOOP] = FLAME_TRACK_LOOP,    [FLAME_RECORD_FRAME] = FLAME_TRACK_FRAMES,
    [FLAME_RECORD_PHASE] = FLAME_TRACK_PHASES, [FLAME_RECORD_MARK] = FLAME_TRACK_MARKS,
    [FLAME_RECORD_SPAN] = FLAME_TRACK_SPANS,   [FLAME_RECORD_COUNTER] = FLAME_TRACK_COUNTER,
  };
  FlameEvent event =
      flame_reader_make_event (self, record->start, record->end, (gint64) record->extra);
  gboolean is_shared = record->kind == FLAME_RECORD_SPAN || record->kind == FLAME_RECORD_COUNTER;

  event.flags = record->flags;
  if (record->kind == FLAME_RECORD_SCOPE)
    return flame_reader_map_path (self, thread, record->id, &event.id) &&
           flame_thread_builder_add_scope (flame_reader_get_builder (self, thread), &event);
  if (record->kind >= G_N_ELEMENTS (tracks))
    return FALSE;

  if (record->kind == FLAME_RECORD_FRAME)
    event.interval_ns = MIN (record->extra, FLAME_MAX_TIME_NS);
  if (record->kind == FLAME_RECORD_COUNTER)
    memcpy (&event.value, &record->extra, sizeof event.value);
  event.id = flame_labeller_get_label (self->labeller, self->moment->symbols, record->id);
  return flame_thread_builder_add_event (is_shared ? flame_reader_get_main_builder (self)
                                                   : flame_reader_get_builder (self, thread),
                                         tracks[record->kind], &event);
}

/* For a record that ended after the moment, and so will be read again next time. If it is a scope
 * that began before the moment, it counts as open, unless its path says so already. */
static void
add_late_record (FlameReader *self, FlameReaderThread *thread, const Record *record)
{
  const FlameStoredPath *path = record->id < self->n_paths ? &self->paths[record->id] : NULL;

  if (record->kind == FLAME_RECORD_SCOPE && record->start <= self->moment->now && path != NULL &&
      (path->balance % 2 == 0 || path->start != record->start))
    g_array_append_vals (thread->open_scopes,
                         &(FlameStoredScope){ record->start, record->end, 0, record->id }, 1);
}

/* @is_in_time is FALSE once one of the thread's records has to wait for the next reading, and so
 * all later ones too. Gives the same for the thread's next block. */
static gboolean
read_block (FlameReader *self,
            FlameReaderThread *thread,
            const Block *block,
            gboolean is_in_time,
            FlameRecord *records)
{
  guint64 n_records = block->head.n_records;
  guint64 next = thread->ticket == block->head.ticket / 2 ? thread->n_records : 0;
  guint64 ticket;
  Record record;

  if (next >= n_records)
    return is_in_time && block->head.ticket % 2 == 0;

  flame_capture_file_read (&self->file, FLAME_REGION_RECORDS, block->index, records,
                           n_records * sizeof *records);
  flame_capture_file_read (&self->file, FLAME_REGION_BLOCKS, block->index, &ticket, sizeof ticket);
  if (ticket / 2 != block->head.ticket / 2)
    return is_in_time;

  for (guint size;
       next < n_records && (size = decode (&records[next], n_records - next, &record)) > 0;
       next += size)
    {
      is_in_time = is_in_time && (record.end <= self->moment->now || !self->is_alive);
      if (!is_in_time)
        {
          add_late_record (self, thread, &record);
          continue;
        }

      if (record.end > self->moment->now || !add_record (self, thread, &record))
        self->file.is_damaged = TRUE;
      else
        thread->last_end = MAX (thread->last_end, record.end);
      thread->ticket = block->head.ticket / 2;
      thread->n_records = next + size;
    }

  /* A block that was open when the table was copied may have more than this. */
  return is_in_time && (block->head.ticket % 2 == 0 || !self->is_alive);
}

static int
compare_blocks (gconstpointer a, gconstpointer b)
{
  const FlameStoredBlock *first = a;
  const FlameStoredBlock *second = b;

  return FLAME_COMPARE (first->thread, second->thread)
             ?: FLAME_COMPARE (first->ticket, second->ticket);
}

/* Those that may hold something new, thread by thread, in the order of writing. */
static GArray *
list_blocks (FlameReader *self)
{
  guint64 capacity =
      self->file.geometry.regions[FLAME_REGION_RECORDS].item_size / sizeof (FlameRecord);
  GArray *blocks = g_array_new (FALSE, FALSE, sizeof (Block));
  g_autofree FlameStoredBlock *heads = NULL;
  FlameStoredHeader header;

  /* Counted after the paths were copied, so that it has the record of each scope closed there. */
  flame_capture_file_read (&self->file, FLAME_REGION_HEADER, 0, &header, sizeof header);
  heads = flame_capture_file_read_items (&self->file, FLAME_REGION_BLOCKS, &header.n_blocks);
  if (self->is_alive)
    flame_capture_file_read_guarded (&self->file, FLAME_REGION_BLOCKS, 0, heads, header.n_blocks,
                                     1);

  for (guint32 i = 0; i < header.n_blocks; i++)
    {
      Block block = { heads[i], i };
      FlameReaderThread *thread;

      if (block.head.ticket <= FLAME_BLOCK_CHANGING ||
          block.head.epoch != flame_reader_get_epoch (self) ||
          (thread = flame_reader_get_thread (self, block.head.thread)) == NULL)
        continue;

      if (block.head.n_records > capacity)
        self->file.is_damaged = TRUE;
      else if (block.head.ticket / 2 >= thread->ticket)
        g_array_append_val (blocks, block);
    }

  g_array_sort (blocks, compare_blocks);
  return blocks;
}

/* Call it after reading the blocks: if one was reused meanwhile, that has been noted by now. */
static void
drop_old_records (FlameReader *self)
{
  guint32 n_threads = self->threads->len;
  g_autofree FlameStoredThread *stored =
      flame_capture_file_read_items (&self->file, FLAME_REGION_THREADS, &n_threads);
  guint64 latest = 0;

  for (guint32 i = 0; i < n_threads; i++)
    {
      FlameReaderThread *thread = flame_reader_get_thread (self, i);
      guint64 until = MIN (stored[i].dropped_until, self->moment->now);
      FlameThreadBuilder *builder;

      if (until <= MAX (thread->dropped_until, self->moment->control.origin))
        continue;

      builder = flame_reader_get_builder (self, thread);
      flame_thread_builder_drop_until (builder, flame_reader_to_time (self, until));
      flame_thread_builder_get_info (builder)->dropped_until_ns =
          flame_reader_to_time (self, until);
      thread->dropped_until = until;
      latest = MAX (latest, until);
    }

  if (latest > 0 && self->main_thread != NULL)
    flame_thread_builder_drop_shared_until (self->main_thread, flame_reader_to_time (self, latest));
}

void
flame_reader_read_timeline (FlameReader *self)
{
  g_autoptr (GArray) blocks = list_blocks (self);
  g_autofree FlameRecord *records =
      g_malloc (self->file.geometry.regions[FLAME_REGION_RECORDS].item_size);
  FlameReaderThread *previous = NULL;
  gboolean is_in_time = TRUE;

  for (guint i = 0; i < blocks->len; i++)
    {
      const Block *block = &g_array_index (blocks, Block, i);
      FlameReaderThread *thread = flame_reader_get_thread (self, block->head.thread);

      is_in_time = read_block (self, thread, block, is_in_time || thread != previous, records);
      self->last_sign_of_life = MAX (self->last_sign_of_life, thread->last_end);
      previous = thread;
    }

  drop_old_records (self);
}

void
flame_reader_read_spans (FlameReader *self)
{
  guint32 n_spans = self->file.header.n_spans;
  g_autofree FlameStoredSpan *spans =
      flame_capture_file_read_items (&self->file, FLAME_REGION_SPANS, &n_spans);

  if (self->is_alive)
    flame_capture_file_read_guarded (&self->file, FLAME_REGION_SPANS, 0, spans, n_spans, 0);

  for (guint32 i = 0; i < n_spans; i++)
    {
      FlameEventFlags flags;
      FlameEvent span;

      if (spans[i].token <= FLAME_SPAN_CHANGING || spans[i].start > self->moment->now ||
          flame_state_get_epoch (spans[i].state) != flame_reader_get_epoch (self))
        continue;

      span = flame_reader_make_event (self, spans[i].start,
                                      flame_reader_find_end (self, spans[i].state, &flags), 0);
      span.id = flame_labeller_get_label (self->labeller, self->moment->symbols, spans[i].entry);
      span.flags = flags;
      if (self->is_alive)
        flame_thread_builder_add_unfinished_span (flame_reader_get_main_builder (self), &span);
      else
        flame_thread_builder_add_event (flame_reader_get_main_builder (self), FLAME_TRACK_SPANS,
                                        &span);
    }
}
