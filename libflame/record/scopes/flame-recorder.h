#pragma once

#include "libflame/record/flame-runtime.h"
#include "libflame/record/scopes/flame-ring.h"

/* The longest scopes since the main loop woke, for the stall that they may turn out to be in. */
typedef struct
{
  guint n_scopes;
  FlameStoredScope scopes[FLAME_MAX_STALL_SCOPES];
} FlameLongScopes;

/* One thread's recording. Only that thread uses it; the stall watcher reads `current`. */
typedef struct
{
  /* All that the fast path touches comes first. Scopes take that path while the session's state
   * equals fast_state. It never does if they need CPU time, or a clock other than the counter. */
  FlameState fast_state;
  FlameStoredPath *paths;
  FlamePathIndex index;
  guint32 current; /* the path of the innermost open scope, or the root */
  guint32 epoch;
  guint64 next_token;
  guint64 keep_from; /* the shortest duration that the timeline takes */
  guint64 long_from; /* the shortest that the fast path leaves to flame_recorder_close() */
  FlameRingWriter ring;

  FlameState state;
  FlameStoredThread *thread;
  FlameStoredCpu *cpu; /* NULL unless CPU time is recorded */
  guint32 root;
  guint64 last_now;
  FlameLongScopes long_scopes;
} __attribute__ ((aligned (128))) FlameRecorder;

void flame_recorder_init (FlameRecorder *self, FlameStorage *storage, guint32 thread);

/* The time for a record: never before the last one's, and with any suspend since then taken out. */
guint64 flame_recorder_now (FlameRecorder *self);

/* Catches up with the session: a stop cuts the open scopes, a clear discards them. */
void flame_recorder_sync (FlameRecorder *self, FlameState state);

/* The path for a scope of @entry inside the current one. 0 if the call has only been counted, or
 * is not to be recorded. */
guint32 flame_recorder_find_path (FlameRecorder *self, guint32 entry);

guint64 flame_recorder_open (FlameRecorder *self, guint32 path);

/* Closes the scope of @token, if it is open, and any that are open inside it. */
void flame_recorder_close (FlameRecorder *self, guint64 token);

/* Closes all, marked as cut. */
void flame_recorder_cut (FlameRecorder *self, guint64 end);

/* Takes back the innermost scope if nothing has begun in it, and closes it otherwise. */
void flame_recorder_retract (FlameRecorder *self);

void flame_long_scopes_add (FlameLongScopes *self, const FlameStoredScope *scope);

/* The steps that the fast path shares with the functions above. */

static inline guint64
flame_recorder_push (FlameRecorder *self, guint32 id, guint64 start)
{
  FlameStoredPath *path = &self->paths[id];
  guint64 token = self->next_token++;

  FLAME_STORE (path->token, token);
  FLAME_STORE (path->start, start);
  FLAME_ADD (path->n_calls, 1);
  FLAME_RELEASE (path->balance, path->balance - 2 * start + 1);
  FLAME_STORE (self->current, id);
  return token;
}

/* Call it after writing the scope's record, so that a reader always finds the scope either open or
 * in the timeline. */
static inline void
flame_recorder_pop (FlameRecorder *self, FlameStoredPath *path, guint64 end, guint64 duration)
{
  if (G_UNLIKELY (duration > path->max))
    FLAME_STORE (path->max, duration);
  FLAME_RELEASE (path->balance, path->balance + 2 * end - 1);
  FLAME_STORE (self->current, path->parent);
}
