/* The hook in GLib's default main context: three sources that are never ready, have no descriptor
 * and leave the poll function alone, so the loop behaves as it does without them.
 *
 * GLib prepares and checks sources in the order of their priorities, and skips those below the
 * first that is ready. So which of ours it calls tells what the loop is doing:
 *
 *   the first, prepared    an iteration begins; requests are applied
 *   the last, prepared     nothing is ready, so the loop may sleep
 *   the first, checked     the poll is over
 *   the middle, checked    nothing more urgent is ready, so input and frames get their turn
 */

#include "libflame/record/loop/flame-loop.h"

#include "libflame/base/flame-errno.h"
#include "libflame/record/flame-hooks.h"
#include "libflame/record/loop/flame-periods.h"
#include "libflame/record/loop/flame-requests.h"
#include "libflame/record/loop/flame-wakeup.h"
#include "libflame/record/loop/flame-watcher.h"
#include "libflame/record/scopes/flame-threads.h"

/* GDK_PRIORITY_REDRAW */
#define PRIORITY_OF_FRAMES (G_PRIORITY_HIGH_IDLE + 20)

static gboolean is_installed;
static GSource *middle_source;

static gboolean
prepare_first (GSource *source, gint *timeout_ms)
{
  static gboolean has_run;

  if (G_UNLIKELY (!has_run))
    flame_wakeup_mend ();
  has_run = TRUE;

  flame_periods_prepare ();
  if (G_UNLIKELY (flame_requests_are_pending ()))
    {
      flame_periods_finish (FALSE);
      flame_requests_apply ();
    }

  *timeout_ms = -1;
  return FALSE;
}

static gboolean
prepare_last (GSource *source, gint *timeout_ms)
{
  flame_periods_sleep ();
  *timeout_ms = -1;
  return FALSE;
}

static gboolean
check_first (GSource *source)
{
  flame_periods_wake ();
  return FALSE;
}

static gboolean
check_middle (GSource *source)
{
  flame_periods_serve ();
  return FALSE;
}

/* The context keeps it for ever. */
static GSource *
add_source (GSourceFuncs *funcs, int priority)
{
  g_autoptr (GSource) source = g_source_new (funcs, sizeof (GSource));

  g_source_set_static_name (source, "(profiler)");
  g_source_set_priority (source, priority);
  g_source_attach (source, NULL);
  return source;
}

void
flame_hooks_attach (void)
{
  static GSourceFuncs first = { prepare_first, check_first };
  static GSourceFuncs middle = { .check = check_middle };
  static GSourceFuncs last = { prepare_last };

  if (G_UNLIKELY (!FLAME_LOAD (is_installed)) && flame_runtime.control != NULL &&
      g_atomic_int_compare_and_exchange (&is_installed, FALSE, TRUE))
    {
      FLAME_KEEP_ERRNO ();

      /* Another thread may be running the loop. Without the other two, the first would see a stall.
       */
      flame_wakeup_make ();
      add_source (&last, G_MAXINT);
      g_atomic_pointer_set (&middle_source, add_source (&middle, G_PRIORITY_DEFAULT));
      add_source (&first, G_MININT);

      /* A program's first scope may be in a callback that is about to stall. */
      if (g_main_depth () > 0 && g_main_context_is_owner (NULL))
        flame_periods_join_late ();
    }
}

void
flame_loop_notice_state (FlameState state)
{
  FLAME_KEEP_ERRNO ();
  gboolean is_first = FLAME_LOAD (flame_runtime.gate) != &flame_runtime.control->state;

  FLAME_STORE (flame_runtime.gate, &flame_runtime.control->state);
  FLAME_STORE (flame_runtime.noticed_state, state);

  /* From here on the process is part of the recording, even if it never ends a scope. */
  if (flame_state_is_recording (state) && is_first)
    flame_threads_get_recorder (state);
  flame_loop_start_sampling ();

  if (is_first && !flame_runtime.has_preload && !flame_runtime.was_forked_from_threads)
    flame_hooks_attach ();
}

void
flame_loop_start_sampling (void)
{
  FlameState state = flame_runtime_get_state ();

  if (flame_state_is_recording (state) && flame_runtime_get_sample_rate () > 0 &&
      flame_threads_get_recorder (state) != NULL)
    flame_watcher_start ();
}

void
flame_hooks_greet (void)
{
  flame_runtime.has_preload = TRUE;
}

void
flame_loop_interrupt (void)
{
  FLAME_KEEP_ERRNO ();

  if (g_atomic_int_get (&is_installed) && flame_wakeup_is_intact ())
    g_main_context_wakeup (NULL);
}

void
flame_hooks_leave_loop (void)
{
  if (g_main_depth () == 0)
    flame_periods_leave ();
}

void
flame_loop_notice_return (void)
{
  if (g_main_depth () == 0)
    flame_periods_finish (TRUE);
}

void
flame_loop_notice_frame (void)
{
  GSource *middle = g_atomic_pointer_get (&middle_source);

  if (middle != NULL && g_source_get_priority (middle) != PRIORITY_OF_FRAMES)
    g_source_set_priority (middle, PRIORITY_OF_FRAMES);
  flame_periods_notice_frame ();
}
