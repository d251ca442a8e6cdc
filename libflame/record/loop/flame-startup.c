/* Measures the start-up. */

#include "libflame/record/loop/flame-startup.h"

#include "libflame/base/flame-units.h"
#include "libflame/record/loop/flame-stall-log.h"

/* A program whose loop has idled for this long has started, even if it opens a window later. */
#define MAX_IDLE_NS FLAME_NS_PER_S

static enum { BEFORE_LOOP, BEFORE_FRAME, OVER } phase;
static FlameLongScopes kept;

gboolean
flame_startup_is_before_loop (void)
{
  return FLAME_LOAD (phase) == BEFORE_LOOP &&
         flame_runtime_get_state () == flame_runtime.launch_state;
}

void
flame_startup_keep_scopes (const FlameLongScopes *scopes)
{
  for (guint i = 0; phase != OVER && i < scopes->n_scopes; i++)
    flame_long_scopes_add (&kept, &scopes->scopes[i]);
}

static void
log_startup (FlameRecorder *recorder)
{
  FlameStoredStall startup = { .start = flame_runtime.launched_at,
                               .end = flame_runtime_now (),
                               .cpu_ns = flame_read_system_clock (CLOCK_THREAD_CPUTIME_ID),
                               .flags = FLAME_STORED_STARTUP };
  FlameLongScopes scopes;

  flame_startup_keep_scopes (&recorder->long_scopes);
  recorder->long_scopes.n_scopes = 0;
  scopes = kept;
  flame_recorder_list_open (recorder, startup.end, &scopes);
  flame_stall_log_put (recorder, &startup, scopes.scopes, scopes.n_scopes);
}

void
flame_startup_reach_loop (FlameRecorder *recorder)
{
  gboolean is_seen;

  if (G_LIKELY (phase != BEFORE_LOOP))
    return;

  is_seen = recorder != NULL && recorder->state == flame_runtime.launch_state;
  FLAME_STORE (phase, is_seen ? BEFORE_FRAME : OVER);
  if (is_seen)
    log_startup (recorder);
}

gboolean
flame_startup_reach_frame (FlameRecorder *recorder)
{
  gboolean is_end = phase == BEFORE_FRAME && recorder->state == flame_runtime.launch_state &&
                    flame_runtime_to_ns (recorder->ring.storage->header->loop.idle) < MAX_IDLE_NS;

  if (is_end)
    {
      flame_stall_log_forget_stalls ();
      log_startup (recorder);
    }

  FLAME_STORE (phase, OVER);
  return is_end;
}

/* A program that daemonizes goes on with its start-up in the child. */
void
flame_startup_after_fork (void)
{
  kept.n_scopes = 0;
  if (phase != BEFORE_LOOP ||
      flame_runtime_to_ns (flame_runtime_now () - flame_runtime.launched_at) > MAX_IDLE_NS)
    phase = OVER;
}
