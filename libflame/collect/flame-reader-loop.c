/* Reads each loop's sums, its stalls and its start-up. */

#include "libflame/capture/flame-proc.h"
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

static void
forget_stall (FlameReaderStall *known)
{
  if (known->stall != NULL)
    flame_thread_builder_remove_stall (known->builder, known->stall);
  if (known->stall != NULL && known->has_shares)
    flame_thread_builder_drop_samples (known->builder, known->stall->event.start_ns,
                                       known->stall->event.start_ns);
  g_clear_pointer (&known->stall, flame_stall_unref);
  *known = (FlameReaderStall){ 0 };
}

static void
begin_stall (FlameReader *self,
             FlameReaderThread *thread,
             const FlameStoredStall *head,
             FlameReaderStall *known)
{
  known->builder = flame_reader_get_builder (self, thread);
  known->stall = flame_stall_new ();
  known->stall->event =
      flame_reader_make_event (self, head->start, MIN (head->end, self->moment->now), head->cpu_ns);
  known->stall->event.flags = flame_reader_to_flags (head->flags);
  known->stall->n_iterations = MIN (head->n_iterations, G_MAXINT64);
}

/* FALSE if every attempt met the writer changing it. What a dead process left half done is used as
 * it is. */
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

static void
read_stall (FlameReader *self, guint32 index)
{
  FlameReaderStall *known = &g_array_index (self->stalls, FlameReaderStall, index);
  const FlameControl *control = &self->moment->control;
  g_autofree FlameStoredStallBody *body = NULL;
  FlameReaderThread *thread;
  gboolean is_whole = TRUE;
  FlameStoredStall head;

  flame_capture_file_read (&self->file, FLAME_REGION_STALLS, index, &head, sizeof head);
  thread = head.thread < self->threads->len ? flame_reader_get_thread (self, head.thread) : NULL;

  /* This stall is the first part of one that is still going on: add_ongoing() adds the whole. */
  if (thread != NULL && head.start != 0 && head.start == thread->stretch.start &&
      (head.flags & (FLAME_STORED_SPIN | FLAME_STORED_STARTUP)) == 0)
    {
      thread->counted_until = MIN (head.end, thread->stretch.end);
      thread->stretch.n_iterations += head.n_iterations;
      thread->stretch.flags |= head.flags & FLAME_STORED_STARVED;
      forget_stall (known);
      return;
    }
  if (known->revision != 0 && known->revision == head.revision)
    return;

  forget_stall (known);
  body = g_malloc (self->file.geometry.regions[FLAME_REGION_STALLS].item_size);
  if (!read_body (self, index, body) || body->head.start == 0 ||
      body->head.start > self->moment->now ||
      flame_state_get_epoch (body->head.state) != self->epoch ||
      (thread = flame_reader_get_thread (self, body->head.thread)) == NULL ||
      thread->stored.loop.is_doubtful)
    return;

  /* The command knows better than the program when it launched it. */
  if (body->head.flags & FLAME_STORED_LAUNCH && control->is_launched &&
      self->pid == control->main_pid && body->head.state == 1)
    body->head.start = control->origin;

  begin_stall (self, thread, &body->head, known);
  for (guint i = 0; i < MIN (body->head.n_scopes, FLAME_MAX_STALL_SCOPES); i++)
    is_whole &= add_scope (self, thread, &body->scopes[i], known->stall);
  for (guint i = 0;
       i < MIN (body->head.n_shares, flame_geometry_get_max_shares (&self->file.geometry)); i++)
    is_whole &= flame_reader_add_sample (self, known->stall->event.start_ns, body->shares[i]);
  known->has_shares = body->head.n_shares > 0;

  /* A stall that refers to something newer than this reading is read again next time. */
  if (is_whole && body->head.end <= self->moment->now)
    known->revision = body->head.revision;

  if (body->head.flags & FLAME_STORED_STARTUP)
    flame_thread_builder_set_startup (known->builder, known->stall);
  else
    flame_thread_builder_add_stall (known->builder, known->stall);
}

/* The stretch that the loop is in, if it is long enough for a stall. It ends at the moment, the
 * stop or the death, and needs nothing from the watcher but its CPU time. */
static FlameStoredStall
find_ongoing (FlameReader *self, FlameReaderThread *thread, FlameEventFlags *flags)
{
  const FlameStoredLoop *loop = &thread->stored.loop;
  FlameStoredStall stall = { .start = loop->busy_since, .n_iterations = 1 };

  stall.end = flame_reader_find_end (self, loop->state, flags);
  if (loop->left_at != 0 && loop->left_at < stall.end)
    {
      stall.end = loop->left_at;
      *flags = 0;
    }

  if (stall.start == 0 ||
      flame_reader_to_ns (self, stall.end - stall.start) <= self->file.header.stall_ns)
    return (FlameStoredStall){ 0 };

  stall.flags = flame_stored_loop_judge_sleep (loop, &self->moment->control.clock, stall.start);

  /* What followed the watcher's last look is taken to have been like the rest. */
  if (loop->seen_at > stall.start)
    stall.cpu_ns = (gint64) CLAMP (((double) loop->seen_cpu_ns - (double) loop->busy_cpu_ns) *
                                       (double) (stall.end - stall.start) /
                                       (double) (loop->seen_at - stall.start),
                                   0, (double) FLAME_MAX_TIME_NS);
  else if (self->is_alive)
    stall.cpu_ns = flame_proc_read_cpu_ns (self->pid, thread->stored.tid) -
                   CLAMP (loop->busy_cpu_ns, 0, FLAME_MAX_TIME_NS);
  return stall;
}

static void
add_ongoing (FlameReader *self, FlameReaderThread *thread)
{
  FlameStall *stall;

  begin_stall (self, thread, &thread->stretch, &thread->ongoing);
  stall = thread->ongoing.stall;
  stall->event.flags |= thread->stretch_flags;

  for (guint i = 0; i < thread->open_scopes->len && stall->scopes->len < FLAME_MAX_STALL_SCOPES;
       i++)
    {
      FlameStoredScope open = g_array_index (thread->open_scopes, FlameStoredScope, i);

      open.end = thread->stretch.end;
      if (open.start < open.end)
        add_scope (self, thread, &open, stall);
    }

  flame_thread_builder_add_stall (thread->ongoing.builder, stall);
  if (thread->stretch_flags == FLAME_EVENT_OPEN)
    self->ongoing_stall_ns = MAX (self->ongoing_stall_ns, flame_event_get_duration (&stall->event));
}

static void
add_sums (FlameReader *self, FlameReaderThread *thread)
{
  FlameStoredLoop loop = thread->stored.loop;
  FlameThreadInfo *info;

  self->has_missed_stall |= loop.n_missed > 0;
  if (thread->stretch.start != 0)
    {
      add_ongoing (self, thread);
      loop.n_stalls += thread->counted_until == thread->stretch.start;
      loop.stalled += thread->stretch.end - thread->counted_until;
      loop.busy += thread->stretch.end - thread->counted_until;
    }

  if (loop.n_iterations == 0 && loop.n_stalls == 0)
    return;

  info = flame_thread_builder_get_info (flame_reader_get_builder (self, thread));
  info->n_iterations = MIN (loop.n_iterations, G_MAXINT64);
  info->busy_ns = flame_reader_to_ns (self, loop.busy);
  info->idle_ns = flame_reader_to_ns (self, loop.idle);
  info->n_stalls = MIN (loop.n_stalls, G_MAXINT32);
  info->stalled_ns = flame_reader_to_ns (self, loop.stalled);
}

void
flame_reader_read_loops (FlameReader *self)
{
  guint32 n_stalls =
      MIN (self->file.header.n_stalls, self->file.geometry.regions[FLAME_REGION_STALLS].n_items);

  self->ongoing_stall_ns = 0;
  self->has_missed_stall = FALSE;
  for (guint32 i = 0; i < self->threads->len; i++)
    {
      FlameReaderThread *thread = flame_reader_get_thread (self, i);

      forget_stall (&thread->ongoing);
      thread->stretch = flame_stored_loop_counts (&thread->stored.loop, self->epoch)
                            ? find_ongoing (self, thread, &thread->stretch_flags)
                            : (FlameStoredStall){ 0 };
      thread->counted_until = thread->stretch.start;
    }

  g_array_set_size (self->stalls, MAX (self->stalls->len, n_stalls));
  for (guint32 i = 0; i < n_stalls; i++)
    read_stall (self, i);

  for (guint32 i = 0; i < self->threads->len; i++)
    if (flame_stored_loop_counts (&flame_reader_get_thread (self, i)->stored.loop, self->epoch))
      add_sums (self, flame_reader_get_thread (self, i));
}
