/* Opens and closes one thread's scopes in all the cases that the fast path leaves. */

#include "libflame/record/scopes/flame-recorder.h"

#include "libflame/base/flame-errno.h"
#include "libflame/record/flame-stack-bounds.h"
#include "libflame/record/scopes/flame-sites.h"

/* A value that the gate never shows, so that a recorder with it never takes the fast path. */
#define NEVER_FAST (G_MAXUINT64 - 1)

/* How many open scopes that say nothing of the stack are passed over in looking for a longjmp(). */
#define MAX_LOOSE_SCOPES 8

void
flame_recorder_init (FlameRecorder *self, FlameStorage *storage, guint32 thread)
{
  gint64 min_duration_ns = flame_runtime.settings.min_duration_ns;

  self->fast_state = NEVER_FAST;
  self->paths = flame_storage_get (storage, FLAME_REGION_PATHS, 0);
  self->index = flame_runtime.path_index;
  self->keep_from = min_duration_ns > 0 ? flame_runtime_to_ticks (min_duration_ns) + 1 : 0;
  self->long_from =
      flame_runtime_to_ticks (MIN (flame_runtime.settings.stall_ns / 16, FLAME_CLOCK_MIN_JUMP_NS));
  self->ring = (FlameRingWriter){ .storage = storage, .thread = thread };
  self->thread = flame_storage_get (storage, FLAME_REGION_THREADS, thread);
  self->cpu =
      flame_runtime.settings.cpu_time ? flame_storage_get (storage, FLAME_REGION_CPU, 0) : NULL;
  self->root = self->current =
      flame_path_index_add (&self->index, storage, thread, 0, 0, FLAME_PATH_ESSENTIAL);
  self->index.origins[self->root].limit = G_MAXSIZE;
  self->sample_head = &self->seen_head;
}

void
flame_long_scopes_add (FlameLongScopes *self, const FlameStoredScope *scope)
{
  FlameStoredScope *shortest = self->scopes;

  if (self->n_scopes < G_N_ELEMENTS (self->scopes))
    {
      self->scopes[self->n_scopes++] = *scope;
      return;
    }

  for (guint i = 1; i < self->n_scopes; i++)
    if (self->scopes[i].end - self->scopes[i].start < shortest->end - shortest->start)
      shortest = &self->scopes[i];
  if (scope->end - scope->start >= shortest->end - shortest->start)
    *shortest = *scope;
}

void
flame_recorder_list_open (FlameRecorder *self, guint64 end, FlameLongScopes *scopes)
{
  for (guint32 id = self->current; id != self->root; id = self->paths[id].parent)
    if (self->paths[id].start < end)
      flame_long_scopes_add (scopes, &(FlameStoredScope){ self->paths[id].start, end, 0, id });
}

guint64
flame_recorder_now (FlameRecorder *self)
{
  return self->last_now = flame_runtime_now_after (MAX (self->last_now, self->ring.last_end));
}

/* A scope that began between a suspend and the clock's correction has a start outside the
 * recording. Its true start is lost, so it begins anew. */
static void
mend_starts (FlameRecorder *self, guint64 now)
{
  guint64 origin = FLAME_LOAD (flame_runtime.control->origin);

  for (FlameStoredPath *path = &self->paths[self->current];
       path->parent != 0 && path->start - origin > now - origin; path = &self->paths[path->parent])
    {
      FLAME_ADD (path->balance, 2 * (path->start - now));
      FLAME_STORE (path->start, now);
    }
}

static gint64
read_cpu (FlameRecorder *self)
{
  gint64 cpu_ns;

  if (self->cpu == NULL)
    return 0;

  cpu_ns = flame_read_system_clock (CLOCK_THREAD_CPUTIME_ID);
  FLAME_STORE (self->thread->cpu_ns, cpu_ns);
  return cpu_ns;
}

static gint64
add_cpu_time (FlameStoredCpu *cpu, gint64 now_ns, guint64 duration)
{
  gint64 used_ns = CLAMP (now_ns - cpu->start_ns, 0, flame_runtime_to_ns (duration));

  FLAME_ADD (cpu->total_ns, used_ns);
  FLAME_STORE (cpu->max_ns, MAX (cpu->max_ns, used_ns));
  return used_ns;
}

static void
close_innermost (FlameRecorder *self, guint64 end, gint64 cpu_ns, FlameStoredFlags flags)
{
  FlameStoredPath *path = &self->paths[self->current];
  FlameStoredScope scope = { path->start, MAX (end, path->start), 0, self->current };
  guint64 duration = scope.end - scope.start;

  if (self->cpu != NULL)
    scope.cpu_ns = add_cpu_time (&self->cpu[self->current], cpu_ns, duration);

  if (flags != 0)
    FLAME_STORE (path->flags, path->flags | flags);

  if (duration >= self->keep_from)
    {
      flame_ring_writer_add (&self->ring, FLAME_RECORD_SCOPE, self->current, scope.start, scope.end,
                             flags, scope.cpu_ns);
      FLAME_ADD (path->n_kept, 1);
    }
  if (duration >= self->long_from)
    flame_long_scopes_add (&self->long_scopes, &scope);

  flame_recorder_pop (self, path, scope.end, duration);
}

static gboolean
is_bound_to_call (FlameRecorder *self, guint32 path)
{
  return self->index.origins[path].limit % 2 == 0 &&
         flame_catalog_get (self->paths[path].entry)->kind != FLAME_ENTRY_PROFILER;
}

/* Nobody knows when they were left, so they end with the last thing that happened in them. */
static void
close_astray (FlameRecorder *self, guint32 outermost, gint64 cpu_ns)
{
  guint64 end = MAX (self->ring.last_end, self->paths[self->current].start);

  while (self->current != self->paths[outermost].parent)
    close_innermost (self, end, cpu_ns, FLAME_STORED_ASTRAY);
}

void
flame_recorder_close_abandoned (FlameRecorder *self, guintptr position, gconstpointer caller)
{
  guint n_loose = 0;

  for (guint32 id = self->current; id != self->root && n_loose < MAX_LOOSE_SCOPES;
       id = self->paths[id].parent)
    {
      const FlameScopeOrigin *origin = &self->index.origins[id];

      /* One function may have several scopes at one depth, but not one of them twice. */
      if (position < origin->limit || (position == origin->limit && caller != origin->caller))
        return;

      if (!is_bound_to_call (self, id))
        n_loose++;
      else if (flame_stack_holds (position) && flame_stack_holds (origin->limit))
        close_astray (self, id, read_cpu (self));
      else
        return; /* a fiber has another stack, whose addresses cannot be compared */
    }
}

void
flame_recorder_close (FlameRecorder *self, guint64 token)
{
  guint32 target = self->current;
  gint64 cpu_ns;
  guint64 end;

  /* Tokens grow with depth, and the root's is 0. */
  while (self->paths[target].token > token)
    target = self->paths[target].parent;
  if (self->paths[target].token != token)
    return;

  cpu_ns = read_cpu (self);
  end = flame_recorder_now (self);
  mend_starts (self, end);

  /* Of two scopes that each end with their block, the inner one ends first unless it went astray.
   */
  for (guint32 id = self->current; id != target && is_bound_to_call (self, target);
       id = self->paths[id].parent)
    if (is_bound_to_call (self, id))
      close_astray (self, id, cpu_ns);

  while (self->current != self->paths[target].parent)
    close_innermost (self, end, cpu_ns, 0);
}

void
flame_recorder_cut (FlameRecorder *self, guint64 end)
{
  gint64 cpu_ns = read_cpu (self);

  mend_starts (self, flame_recorder_now (self));

  /* This thread may have gone on for a moment before it could see the stop. */
  end = MAX (end, MAX (self->ring.last_end, self->paths[self->current].start));
  while (self->current != self->root)
    close_innermost (self, end, cpu_ns, FLAME_STORED_CUT);
}

void
flame_recorder_retract (FlameRecorder *self)
{
  FlameStoredPath *path = &self->paths[self->current];

  if (path->token + 1 != self->next_token)
    {
      flame_recorder_close (self, path->token);
      return;
    }

  flame_recorder_pop (self, path, path->start, 0);
  FLAME_ADD (path->n_calls, -1);
}

void
flame_recorder_sync (FlameRecorder *self, FlameState state)
{
  gboolean can_be_fast =
      self->cpu == NULL && flame_runtime.control->clock.source == FLAME_CLOCK_COUNTER;

  if (state == self->state)
    return;

  if (flame_state_get_epoch (state) == self->epoch)
    flame_recorder_cut (self, flame_control_get_stop (flame_runtime.control, self->state));
  else
    {
      /* Each path forgets its tally when it is next used, so a clear costs no scope much. */
      self->epoch = flame_state_get_epoch (state);
      flame_recorder_move_to (self, self->root);
      FLAME_STORE (self->thread->n_threads, 1);
      flame_ring_writer_set_epoch (&self->ring, self->epoch);
    }

  self->state = state;
  self->fast_state = can_be_fast ? state : NEVER_FAST;
  FLAME_RELEASE (self->thread->state, state);
}

static guint32
find_or_add_path (FlameRecorder *self, guint32 entry, FlamePathRank rank)
{
  guint32 id = flame_path_index_find (&self->index, self->current, entry);

  return id != 0 ? id
                 : flame_path_index_add (&self->index, self->ring.storage, self->ring.thread,
                                         self->current, entry, rank);
}

static G_GNUC_NO_INLINE guint32
add_path (FlameRecorder *self, guint32 entry)
{
  FLAME_KEEP_ERRNO ();
  FlameStoredPath *parent = &self->paths[self->current];
  gboolean is_dynamic;
  guint32 id;

  if (entry == FLAME_SITE_MUTED || flame_catalog_get (parent->entry)->kind == FLAME_SITE_PROFILER)
    return 0;

  is_dynamic = flame_catalog_get (entry)->kind & FLAME_ENTRY_DYNAMIC;
  id = find_or_add_path (self, entry, is_dynamic ? FLAME_PATH_DYNAMIC : FLAME_PATH_ORDINARY);
  if (id != 0)
    return id;

  /* With no room, "(other)" takes the time of the outermost such scope, and the calls of all. */
  if (parent->entry == FLAME_ENTRY_OTHER)
    FLAME_ADD (parent->n_calls, 1);
  else if ((id = find_or_add_path (self, FLAME_ENTRY_OTHER, FLAME_PATH_ESSENTIAL)) == 0)
    flame_storage_count_lost_call (self->ring.storage, self->epoch);
  return id;
}

guint32
flame_recorder_find_path (FlameRecorder *self, guint32 entry)
{
  guint32 id = flame_path_index_find (&self->index, self->current, entry);

  return G_LIKELY (id != 0) ? id : add_path (self, entry);
}

static void
reset_tally (FlameRecorder *self, guint32 id)
{
  FlameStoredPath *path = &self->paths[id];

  FLAME_STORE (path->balance, 0);
  FLAME_STORE (path->n_calls, 0);
  FLAME_STORE (path->n_kept, 0);
  FLAME_STORE (path->max, 0);
  FLAME_STORE (path->flags, 0);
  if (self->cpu != NULL)
    flame_storage_write (&self->cpu[id], &(FlameStoredCpu){ 0 }, sizeof (FlameStoredCpu));
  FLAME_RELEASE (path->epoch, self->epoch);
}

guint64
flame_recorder_open (FlameRecorder *self, guint32 path, FlameScopeOrigin origin)
{
  guint64 start;

  if (path == 0)
    return 0;
  if (self->paths[path].epoch != self->epoch)
    reset_tally (self, path);

  start = flame_runtime_now ();
  if (self->cpu != NULL)
    FLAME_STORE (self->cpu[path].start_ns, read_cpu (self));
  self->index.origins[path].caller = origin.caller;
  return flame_recorder_push (self, path, origin.limit, start);
}

FlameSighting
flame_recorder_find_sighting (const FlameRecorder *self, guint64 head, guint64 n_stale)
{
  /* The open scope is read first: if the thread leaves it meanwhile, there is a sighting. */
  FlameSighting found = { head, FLAME_ACQUIRE (self->current) };
  guint64 n_sightings;

  found.limit = FLAME_ACQUIRE (self->index.origins[found.path].limit);
  n_sightings = FLAME_ACQUIRE (self->n_sightings);

  for (guint64 i = 1; i <= MIN (n_sightings - n_stale, FLAME_N_SIGHTINGS - 1); i++)
    {
      const FlameSighting *sighting = &self->sightings[(n_sightings - i) % FLAME_N_SIGHTINGS];

      if (FLAME_LOAD (sighting->head) < head)
        break;
      found = (FlameSighting){ FLAME_LOAD (sighting->head), FLAME_LOAD (sighting->path),
                               FLAME_LOAD (sighting->limit) };
    }

  return found;
}
