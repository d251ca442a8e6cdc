/* Keeps the worst stalls in the capture. Each is guarded by a sequence lock, its revision. */

#include "libflame/record/loop/flame-stall-log.h"

#include "libflame/base/flame-units.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static guint64 n_revisions;

static FlameStoredStallBody *
get_stall (guint32 index)
{
  return flame_storage_get (flame_runtime.storage, FLAME_REGION_STALLS, index);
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

static FlameStoredStallBody *
find (guint64 start)
{
  for (guint32 i = 0; i < flame_runtime.storage->header->n_stalls; i++)
    if (get_stall (i)->head.start == start)
      return get_stall (i);
  return NULL;
}

/* How much a stall deserves its place: its length, or 0 if it was cleared or never became one. */
static guint64
get_worth (const FlameStoredStall *stall, FlameState state)
{
  const FlameStoredLoop *loop = &flame_runtime.storage->header->loop;

  if (flame_state_get_epoch (stall->state) != flame_state_get_epoch (state) || stall->start == 0)
    return 0;
  if (stall->is_finished)
    return stall->end - stall->start;
  return stall->start == FLAME_LOAD (loop->busy_since) ||
                 stall->start == FLAME_LOAD (loop->spinning_since)
             ? G_MAXUINT64
             : 0;
}

static FlameStoredStallBody *
make_room (FlameState state)
{
  FlameStorage *storage = flame_runtime.storage;
  FlameStoredStallBody *least = NULL;
  gint64 index;

  for (guint32 i = 0; i < storage->header->n_stalls; i++)
    if (least == NULL || get_worth (&get_stall (i)->head, state) < get_worth (&least->head, state))
      least = get_stall (i);
  if (least != NULL && get_worth (&least->head, state) == 0)
    return least;

  index = flame_storage_take (storage, FLAME_REGION_STALLS, &storage->header->n_stalls,
                              flame_storage_get_capacity (storage, FLAME_REGION_STALLS));
  return index >= 0 ? get_stall (index) : least;
}

/* Begins a change of it, too. */
static FlameStoredStallBody *
find_or_add (const FlameStoredStall *period)
{
  FlameStoredStallBody *stall = find (period->start);

  if (stall == NULL && (stall = make_room (period->state)) != NULL)
    {
      FlameStoredStall empty = { .state = period->state, .thread = period->thread };

      /* The start goes first and comes last, in case the process dies in between. */
      begin_change (stall);
      empty.revision = stall->head.revision;
      flame_storage_write (&stall->head, &empty, sizeof empty);
      FLAME_RELEASE (stall->head.start, period->start);
    }
  else if (stall != NULL)
    begin_change (stall);
  return stall;
}

static void
set_extent (FlameStoredStall *stall, const FlameStoredStall *period)
{
  FLAME_STORE (stall->end, period->end);
  FLAME_STORE (stall->cpu_ns, period->cpu_ns >= 0 ? period->cpu_ns : stall->cpu_ns);
  FLAME_STORE (stall->n_iterations, period->n_iterations);
  FLAME_STORE (stall->flags, period->flags);
}

void
flame_stall_log_update (const FlameStoredStall *period)
{
  FlameStoredStallBody *stall;

  pthread_mutex_lock (&lock);
  if ((stall = find_or_add (period)) != NULL)
    {
      if (!stall->head.is_finished)
        set_extent (&stall->head, period);
      end_change (stall);
    }
  pthread_mutex_unlock (&lock);
}

/* Gives the child's index plus 1, or 0 if it is not there and there is no room for it. */
static guint32
find_or_add_frame (FlameStoredStallBody *stall, guint32 parent, guint32 module, guint32 address)
{
  FlameStoredFrame frame = { parent, module, address, 0 };
  guint32 n_frames = stall->head.n_frames;

  for (guint32 i = parent; i < n_frames; i++)
    if (memcmp (&stall->frames[i], &frame, offsetof (FlameStoredFrame, weight_us)) == 0)
      return i + 1;
  if (n_frames == flame_geometry_get_max_frames (&flame_runtime.storage->geometry))
    return 0;

  flame_storage_write (&stall->frames[n_frames], &frame, sizeof frame);
  FLAME_RELEASE (stall->head.n_frames, n_frames + 1);
  return n_frames + 1;
}

/* Once the tree is full, a sample counts for as much of its stack as is there. */
static void
add_sample (FlameStoredStallBody *stall,
            const FlameSnapshot *snapshot,
            const FlameBacktrace *stack,
            gint64 weight_ns)
{
  guint32 node = find_or_add_frame (stall, 0, snapshot->is_asleep, snapshot->path);
  FlameStoredFrame *leaf;

  if (node == 0)
    return;

  for (guint i = stack->n_frames; i-- > 0;)
    {
      guint32 child =
          find_or_add_frame (stall, node, stack->frames[i].module, stack->frames[i].address);

      if (child == 0)
        break;
      node = child;
    }

  leaf = &stall->frames[node - 1];
  FLAME_STORE (leaf->weight_us, MIN (leaf->weight_us + weight_ns / FLAME_NS_PER_US, G_MAXUINT32));
}

void
flame_stall_log_add_sample (guint64 start,
                            const FlameSnapshot *snapshot,
                            const FlameBacktrace *stack,
                            gint64 weight_ns)
{
  FlameStoredStallBody *stall;

  pthread_mutex_lock (&lock);
  if ((stall = find (start)) != NULL)
    {
      begin_change (stall);
      add_sample (stall, snapshot, stack, weight_ns);
      end_change (stall);
    }
  pthread_mutex_unlock (&lock);
}

void
flame_stall_log_finish (const FlameStoredStall *period, const FlameLongScopes *scopes)
{
  FlameStoredStallBody *stall;

  pthread_mutex_lock (&lock);
  if ((stall = find_or_add (period)) != NULL)
    {
      if (scopes != NULL)
        flame_storage_write (stall->scopes, scopes->scopes,
                             scopes->n_scopes * sizeof (FlameStoredScope));
      set_extent (&stall->head, period);
      FLAME_RELEASE (stall->head.n_scopes, scopes != NULL ? scopes->n_scopes : 0);
      FLAME_RELEASE (stall->head.is_finished, TRUE);
      end_change (stall);
    }
  pthread_mutex_unlock (&lock);
}

void
flame_stall_log_after_fork (void)
{
  pthread_mutex_init (&lock, NULL);
}
