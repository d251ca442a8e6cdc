/* Reads the main loop's sums and its stalls. */

#include "libflame/base/flame-units.h"
#include "libflame/collect/flame-reader-private.h"

#define MAX_ATTEMPTS 8

static gboolean
add_scope (FlameReader *self,
           FlameReaderThread *thread,
           const FlameStoredScope *stored,
           FlameStall *stall)
{
  FlameEvent scope = flame_reader_make_event (self, stored->start, stored->end, stored->cpu_ns);

  if (!flame_reader_map_path (self, thread, stored->path, &scope.id) || scope.id == FLAME_ROOT_PATH)
    return FALSE;

  g_array_append_val (stall->scopes, scope);
  return TRUE;
}

/* The sample that ends in @frames[@leaf]. A frame's parent comes before it.
 * @awake_lead_ns sums by how much the samples of a thread that was awake outweigh the others. */
static gboolean
add_sample (FlameReader *self,
            FlameReaderThread *thread,
            const FlameStoredFrame *frames,
            guint32 leaf,
            FlameStall *stall,
            gint64 *awake_lead_ns)
{
  FlameSample sample = { stall->event.start_ns, frames[leaf].weight_us * FLAME_NS_PER_US };
  const FlameStoredFrame *stack[FLAME_MAX_STACK_DEPTH];
  guint depth = 0;
  guint32 index = leaf;

  for (; frames[index].parent != 0; index = frames[index].parent - 1)
    {
      if (frames[index].parent > index || depth == G_N_ELEMENTS (stack))
        return FALSE;
      stack[depth++] = &frames[index];
    }
  if (!flame_reader_map_path (self, thread, frames[index].address, &sample.path))
    return FALSE;

  while (depth-- > 0)
    sample.stack = flame_labeller_add_stack (self->labeller, self->moment->symbols, sample.stack,
                                             stack[depth]);

  sample.state = frames[index].module ? FLAME_SAMPLE_WAITING : FLAME_SAMPLE_COMPUTING;
  flame_thread_builder_add_sample (flame_reader_get_builder (self, thread), &sample);
  *awake_lead_ns += frames[index].module ? -sample.weight_ns : sample.weight_ns;
  return TRUE;
}

/* Gives FALSE if some of it refers to paths that are newer than this reading. */
static gboolean
add_content (FlameReader *self,
             FlameReaderThread *thread,
             const FlameStoredStallBody *body,
             FlameStall *stall)
{
  guint64 n_frames =
      MIN (body->head.n_frames, flame_geometry_get_max_frames (&self->file.geometry));
  gboolean is_whole = TRUE;
  gint64 awake_lead_ns = 0;

  for (guint i = 0; i < MIN (body->head.n_scopes, FLAME_MAX_STALL_SCOPES); i++)
    is_whole &= add_scope (self, thread, &body->scopes[i], stall);
  for (guint32 i = 0; i < n_frames; i++)
    if (body->frames[i].weight_us > 0)
      is_whole &= add_sample (self, thread, body->frames, i, stall, &awake_lead_ns);
  if (awake_lead_ns > 0)
    stall->event.flags |= FLAME_EVENT_AWAKE;

  for (guint i = 0; i < thread->open_scopes->len && !body->head.is_finished &&
                    body->head.flags != FLAME_STORED_SPIN;
       i++)
    {
      FlameStoredScope open = g_array_index (thread->open_scopes, FlameStoredScope, i);

      open.end = body->head.end;
      if (open.start < open.end && stall->scopes->len < FLAME_MAX_STALL_SCOPES)
        add_scope (self, thread, &open, stall);
    }
  return is_whole;
}

/* Ends a stall that was still going on when it was copied: at the moment, the stop or the death.
 * FALSE if it has come to nothing, or is not long enough yet. */
static gboolean
end_unfinished (FlameReader *self, FlameStoredStall *stall, FlameEventFlags *flags)
{
  const FlameStoredLoop *loop = &self->file.header.loop;
  guint64 end = flame_reader_find_end (self, stall->state, flags);

  if (stall->start != (stall->flags == FLAME_STORED_SPIN ? loop->spinning_since : loop->busy_since))
    return FALSE;

  if (stall->flags == FLAME_STORED_SPIN)
    end = MIN (end, stall->end);
  else if (loop->left_at > stall->start && loop->left_at < end)
    {
      end = loop->left_at;
      *flags = 0;
    }

  /* The CPU time is that of the last sample; what followed is taken to have been like the rest. */
  if (stall->end > stall->start && end > stall->start)
    stall->cpu_ns = (gint64) MIN ((double) MAX (stall->cpu_ns, 0) * (double) (end - stall->start) /
                                      (double) (stall->end - stall->start),
                                  (double) FLAME_MAX_TIME_NS);
  stall->end = end;
  return flame_reader_to_ns (self, end - stall->start) > self->file.header.stall_ns;
}

static void
forget_stall (FlameReaderStall *known)
{
  if (known->stall != NULL)
    {
      flame_thread_builder_remove_stall (known->builder, known->stall);
      flame_thread_builder_drop_samples (known->builder, known->stall->event.start_ns,
                                         known->stall->event.start_ns);
    }
  g_clear_pointer (&known->stall, flame_stall_unref);
  known->revision = 0;
}

/* FALSE if it is being changed each time. What a dead process left half done is used as it is. */
static gboolean
read_body (FlameReader *self, guint32 index, FlameStoredStallBody *body)
{
  for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++)
    {
      flame_capture_file_read_guarded (&self->file, FLAME_REGION_STALLS, index, body, 1, 0);
      if (!self->is_alive || (body->head.revision != 0 && body->head.revision % 2 == 0))
        return TRUE;
      g_usleep (100);
    }

  return FALSE;
}

/* Gives the length of a stall that the loop's sums do not have yet, or 0. */
static gint64
read_stall (FlameReader *self, guint32 index, FlameReaderStall *known)
{
  g_autofree FlameStoredStallBody *body = NULL;
  FlameReaderThread *thread;
  FlameEventFlags flags = 0;
  FlameStoredStall head;

  flame_capture_file_read (&self->file, FLAME_REGION_STALLS, index, &head, sizeof head);
  if (known->revision != 0 && known->revision == head.revision)
    return 0;

  forget_stall (known);
  body = g_malloc (self->file.geometry.regions[FLAME_REGION_STALLS].item_size);
  if (!read_body (self, index, body) || body->head.start == 0 ||
      body->head.start > self->moment->now ||
      flame_state_get_epoch (body->head.state) != flame_reader_get_epoch (self) ||
      (thread = flame_reader_get_thread (self, body->head.thread)) == NULL ||
      (!body->head.is_finished && !end_unfinished (self, &body->head, &flags)))
    return 0;

  known->builder = flame_reader_get_builder (self, thread);
  known->stall = flame_stall_new ();
  known->stall->event = flame_reader_make_event (
      self, body->head.start, MIN (body->head.end, self->moment->now), body->head.cpu_ns);
  known->stall->event.flags = flame_reader_to_flags (body->head.flags) | flags;
  known->stall->n_iterations = MIN (body->head.n_iterations, G_MAXINT64);
  if (add_content (self, thread, body, known->stall) && body->head.is_finished &&
      body->head.end <= self->moment->now)
    known->revision = body->head.revision;
  flame_thread_builder_add_stall (known->builder, known->stall);

  if (flags == FLAME_EVENT_OPEN && body->head.flags != FLAME_STORED_SPIN)
    self->ongoing_stall_ns = flame_event_get_duration (&known->stall->event);
  return body->head.is_finished ? 0 : flame_event_get_duration (&known->stall->event);
}

void
flame_reader_read_heartbeat (FlameReader *self)
{
  guint32 n_stalls =
      MIN (self->file.header.n_stalls, self->file.geometry.regions[FLAME_REGION_STALLS].n_items);
  FlameStoredStall head;

  g_array_set_size (self->stalls, MAX (self->stalls->len, n_stalls));
  for (guint32 i = 0; i < n_stalls && !self->is_alive; i++)
    {
      flame_capture_file_read (&self->file, FLAME_REGION_STALLS, i, &head, sizeof head);
      if (head.end <= self->moment->now)
        self->last_sign_of_life = MAX (self->last_sign_of_life, head.end);
    }
}

void
flame_reader_read_loop (FlameReader *self)
{
  const FlameStoredLoop *loop = &self->file.header.loop;
  gint64 n_stalls = MIN (loop->n_stalls, G_MAXINT32);
  gint64 stalled_ns = flame_reader_to_ns (self, loop->stalled);
  gint64 busy_ns = flame_reader_to_ns (self, loop->busy);
  FlameReaderThread *thread;
  FlameThreadInfo *info;

  self->ongoing_stall_ns = 0;
  for (guint32 i = 0; i < self->stalls->len; i++)
    {
      FlameReaderStall *known = &g_array_index (self->stalls, FlameReaderStall, i);
      gint64 unfinished_ns = read_stall (self, i, known);

      n_stalls += unfinished_ns > 0;
      stalled_ns = flame_add_saturating (stalled_ns, unfinished_ns);
      if (unfinished_ns > 0 && (known->stall->event.flags & FLAME_EVENT_SPIN) == 0)
        busy_ns = flame_add_saturating (busy_ns, unfinished_ns);
    }

  if (loop->epoch != flame_reader_get_epoch (self) || (loop->n_iterations == 0 && n_stalls == 0) ||
      (thread = flame_reader_get_thread (self, loop->thread)) == NULL)
    return;

  info = flame_thread_builder_get_info (flame_reader_get_builder (self, thread));
  info->n_iterations = MIN (loop->n_iterations, G_MAXINT64);
  info->busy_ns = busy_ns;
  info->idle_ns = flame_reader_to_ns (self, loop->idle);
  info->n_stalls = n_stalls;
  info->stalled_ns = stalled_ns;
}
