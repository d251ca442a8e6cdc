/* Measures the start-up. */

#include "libflame/record/loop/flame-startup.h"

#include <unistd.h>

#include "libflame/base/flame-errno.h"
#include "libflame/base/flame-units.h"
#include "libflame/capture/flame-proc.h"
#include "libflame/record/flame-sandbox.h"
#include "libflame/record/loop/flame-stall-log.h"

/* A program whose loop has idled for this long has started, even if it opens a window later. */
#define MAX_IDLE_NS FLAME_NS_PER_S

static gboolean has_launched; /* the start-up that began at the launch has reached its loop */
static gboolean is_too_late;  /* for this process, which was forked, to have that start-up */

gboolean
flame_startup_is_before_loop (void)
{
  return !FLAME_LOAD (has_launched) && flame_runtime_get_state () == flame_runtime.launch_state;
}

void
flame_startup_take_scopes (FlameStartup *self, FlameRecorder *recorder)
{
  for (guint i = 0; self->phase != FLAME_STARTED && i < recorder->long_scopes.n_scopes; i++)
    flame_long_scopes_add (&self->kept, &recorder->long_scopes.scopes[i]);
  recorder->long_scopes.n_scopes = 0;
}

static void
log_startup (FlameStartup *self, FlameRecorder *recorder)
{
  FlameStoredStall startup = {
    .start = self->start,
    .end = flame_runtime_now (),
    .cpu_ns = flame_read_system_clock (CLOCK_THREAD_CPUTIME_ID),
    .flags =
        FLAME_STORED_STARTUP | (self->start == flame_runtime.launched_at ? FLAME_STORED_LAUNCH : 0),
  };
  FlameLongScopes scopes;

  flame_startup_take_scopes (self, recorder);
  scopes = self->kept;
  flame_recorder_list_open (recorder, startup.end, &scopes);
  flame_stall_log_put (recorder, &startup, scopes.scopes, scopes.n_scopes);
}

static guint64
find_start_of_thread (void)
{
  FLAME_KEEP_ERRNO ();
  guint64 now = flame_runtime_now ();
  gint64 age_ns = 0;

  if (!flame_runtime.settings.scripted_clock)
    age_ns = MAX (flame_read_system_clock (CLOCK_THREAD_CPUTIME_ID),
                  flame_sandbox_binds_program () ? 0 : flame_proc_read_own_age_ns ());
  return MAX (now - MIN (now, flame_runtime_to_ticks (age_ns)), flame_runtime.launched_at + 1);
}

void
flame_startup_reach_loop (FlameStartup *self, FlameRecorder *recorder, gboolean is_chief)
{
  gboolean is_main = recorder->thread->tid == getpid ();
  gboolean ends_launch = is_main || (is_chief && !FLAME_LOAD (has_launched));

  if (ends_launch)
    FLAME_STORE (has_launched, TRUE);

  /* A recorder that threads take turns in has room for one start-up. */
  self->phase = FLAME_STARTED;
  if (recorder->state != flame_runtime.launch_state || recorder->thread->n_threads > 1 ||
      ((is_main || is_chief) && is_too_late))
    return;

  self->phase = FLAME_BEFORE_FRAME;
  self->start = ends_launch ? flame_runtime.launched_at : find_start_of_thread ();
  log_startup (self, recorder);
}

void
flame_startup_resume (FlameStartup *self)
{
  if (self->phase == FLAME_BEFORE_FRAME)
    {
      self->phase = FLAME_BEFORE_LOOP;
      FLAME_STORE (has_launched, FALSE);
    }
}

void
flame_startup_give_up (FlameStartup *self)
{
  if (self->phase == FLAME_BEFORE_LOOP)
    self->phase = FLAME_STARTED;
  FLAME_STORE (has_launched, TRUE);
}

gboolean
flame_startup_reach_frame (FlameStartup *self, FlameRecorder *recorder)
{
  gboolean is_end = self->phase == FLAME_BEFORE_FRAME &&
                    recorder->state == flame_runtime.launch_state &&
                    flame_runtime_to_ns (recorder->thread->loop.idle) < MAX_IDLE_NS;

  if (is_end)
    {
      flame_stall_log_forget (recorder);
      log_startup (self, recorder);
    }

  self->phase = FLAME_STARTED;
  return is_end;
}

/* A program that daemonizes goes on with its start-up in the child. */
void
flame_startup_after_fork (void)
{
  has_launched |=
      flame_runtime_to_ns (flame_runtime_now () - flame_runtime.launched_at) > MAX_IDLE_NS;
  is_too_late = has_launched;
}
