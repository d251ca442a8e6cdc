/* Keeps the worst stalls in the capture. Each is guarded by a sequence lock, its revision. */

#include "libflame/record/loop/flame-stall-log.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static guint64 n_revisions;

/* NULL past the last. */
static FlameStoredStallBody *
get_stall (guint32 index)
{
  FlameStorage *storage = flame_runtime.storage;

  return index < storage->header->n_stalls ? flame_storage_get (storage, FLAME_REGION_STALLS, index)
                                           : NULL;
}

static void
begin_change (FlameStoredStallBody *stall)
{
  FLAME_STORE (stall->head.revision, ++n_revisions * 2 - 1);
  FLAME_WRITE_FENCE ();
}

static void
end_change (FlameStoredStallBody *stall)
{
  FLAME_RELEASE (stall->head.revision, n_revisions * 2);
}

/* How much a stall deserves its place: its length, or 0 if it was cleared. */
static guint64
get_worth (const FlameStoredStall *stall, FlameState state)
{
  if (flame_state_get_epoch (stall->state) != flame_state_get_epoch (state) || stall->start == 0)
    return 0;
  return stall->flags & FLAME_STORED_LAUNCH ? G_MAXUINT64 : stall->end - stall->start;
}

static gboolean
is_same (const FlameStoredStall *a, const FlameStoredStall *b)
{
  return a->start == b->start && a->thread == b->thread &&
         ((a->flags ^ b->flags) & (FLAME_STORED_SPIN | FLAME_STORED_STARTUP)) == 0;
}

/* The place that @wanted has already, or else a free one, or else that of the shortest stall. */
static FlameStoredStallBody *
find_place (const FlameStoredStall *wanted)
{
  FlameStorage *storage = flame_runtime.storage;
  FlameStoredStallBody *stall, *least = NULL;
  gint64 index;

  for (guint32 i = 0; (stall = get_stall (i)) != NULL; i++)
    if (is_same (&stall->head, wanted))
      return stall;
    else if (least == NULL ||
             get_worth (&stall->head, wanted->state) < get_worth (&least->head, wanted->state))
      least = stall;

  if (least != NULL && get_worth (&least->head, wanted->state) == 0)
    return least;

  index = flame_storage_take (storage, FLAME_REGION_STALLS, &storage->header->n_stalls,
                              flame_storage_get_capacity (storage, FLAME_REGION_STALLS));
  if (index >= 0)
    return get_stall (index);
  return least != NULL &&
                 get_worth (&least->head, wanted->state) < get_worth (wanted, wanted->state)
             ? least
             : NULL;
}

void
flame_stall_log_count (FlameRecorder *recorder,
                       const FlameStoredStall *stall,
                       guint64 *logged_until)
{
  FlameStoredLoop *loop = &recorder->thread->loop;

  FLAME_ADD (loop->n_stalls, *logged_until == 0);
  FLAME_ADD (loop->stalled, stall->end - MAX (stall->start, *logged_until));
  *logged_until = stall->end;
}

void
flame_stall_log_put (FlameRecorder *recorder,
                     const FlameStoredStall *stall,
                     const FlameStoredScope *scopes,
                     guint n_scopes)
{
  FlameStoredStall head = *stall;
  FlameStoredStallBody *place;

  head.state = recorder->state;
  head.thread = recorder->ring.thread;
  head.n_scopes = n_scopes;

  pthread_mutex_lock (&lock);
  if ((place = find_place (&head)) != NULL)
    {
      begin_change (place);
      head.revision = place->head.revision;
      head.n_shares = is_same (&place->head, &head) ? place->head.n_shares : 0;

      /* The start goes first and comes last, in case the process dies in between. */
      head.start = 0;
      flame_storage_write (&place->head, &head, sizeof head);
      flame_storage_write (place->scopes, scopes, n_scopes * sizeof *scopes);
      FLAME_RELEASE (place->head.start, stall->start);
      end_change (place);
    }
  pthread_mutex_unlock (&lock);
}

void
flame_stall_log_forget (FlameRecorder *recorder)
{
  FlameStoredLoop *loop = &recorder->thread->loop;
  FlameStoredStallBody *stall;

  FLAME_STORE (loop->n_stalls, 0);
  FLAME_STORE (loop->stalled, 0);

  pthread_mutex_lock (&lock);
  for (guint32 i = 0; (stall = get_stall (i)) != NULL; i++)
    if (stall->head.thread == recorder->ring.thread)
      {
        begin_change (stall);
        FLAME_STORE (stall->head.start, 0);
        end_change (stall);
      }
  pthread_mutex_unlock (&lock);
}

/* A stall may lie within a spin, so this is the one that began last. */
static FlameStoredStallBody *
find_around (guint32 thread, guint64 time)
{
  FlameStoredStallBody *stall, *found = NULL;

  for (guint32 i = 0; (stall = get_stall (i)) != NULL; i++)
    if (stall->head.thread == thread && stall->head.start != 0 && stall->head.start <= time &&
        time < stall->head.end && (found == NULL || stall->head.start > found->head.start))
      found = stall;
  return found;
}

guint64
flame_stall_log_find_start (guint32 thread, guint64 time)
{
  const FlameStoredStallBody *stall;
  guint64 start;

  pthread_mutex_lock (&lock);
  start = (stall = find_around (thread, time)) != NULL ? stall->head.start : 0;
  pthread_mutex_unlock (&lock);
  return start;
}

static void
add_share (FlameStoredStallBody *stall, FlameStoredShare share)
{
  guint32 i = 0;

  while (i < stall->head.n_shares && stall->shares[i].total != share.total)
    i++;
  if (i == flame_geometry_get_max_shares (&flame_runtime.storage->geometry))
    return;

  if (i < stall->head.n_shares)
    share.weight_us = MIN ((guint64) share.weight_us + stall->shares[i].weight_us, G_MAXUINT32);

  begin_change (stall);
  flame_storage_write (&stall->shares[i], &share, sizeof share);
  FLAME_RELEASE (stall->head.n_shares, MAX (stall->head.n_shares, i + 1));
  end_change (stall);
}

void
flame_stall_log_keep_share (guint32 thread, const FlameStoredSample *sample)
{
  FlameStoredStallBody *stall;

  pthread_mutex_lock (&lock);
  if ((stall = find_around (thread, sample->time)) != NULL)
    add_share (stall, sample->share);
  pthread_mutex_unlock (&lock);
}

void
flame_stall_log_after_fork (void)
{
  pthread_mutex_init (&lock, NULL);
}
