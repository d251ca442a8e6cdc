/* The hook in GLib's default main context. */

#include "libflame/record/loop/flame-loop.h"

#include "libflame/base/flame-errno.h"
#include "libflame/record/loop/flame-periods.h"
#include "libflame/record/loop/flame-requests.h"
#include "libflame/record/loop/flame-wakeup.h"
#include "libflame/record/scopes/flame-threads.h"

static struct
{
  gboolean is_installed;
  GPollFunc next_poll; /* set before the context can call ours, under the context's lock */

  /* The program may put a poll function of its own in place of ours, or poll by itself. All from
   * our source's prepare to its check then counts as idle. */
  gboolean has_polled;
  gboolean is_bypassed;
} loop;

static gint
poll_func (GPollFD *fds, guint n_fds, gint timeout_ms)
{
  gint result;

  flame_periods_end_busy ();
  result = loop.next_poll (fds, n_fds, timeout_ms);
  loop.has_polled = TRUE;

  {
    FLAME_KEEP_ERRNO ();

    flame_periods_begin_busy (timeout_ms != 0);
  }
  return result;
}

static gboolean
source_prepare (GSource *source, gint *timeout_ms)
{
  loop.has_polled = FALSE;
  if (G_UNLIKELY (loop.is_bypassed))
    flame_periods_end_busy ();

  if (G_UNLIKELY (flame_requests_are_pending ()))
    {
      flame_periods_finish (FALSE);
      flame_requests_apply ();
    }

  *timeout_ms = -1;
  return FALSE;
}

static gboolean
source_check (GSource *source)
{
  if (G_UNLIKELY (!loop.has_polled))
    {
      if (!loop.is_bypassed)
        flame_periods_abandon ();
      flame_periods_begin_busy (TRUE);
    }

  loop.is_bypassed = !loop.has_polled;
  return FALSE;
}

static gboolean
source_dispatch (GSource *source, GSourceFunc func, gpointer user_data)
{
  return G_SOURCE_CONTINUE;
}

static void
install (void)
{
  static GSourceFuncs funcs = { source_prepare, source_check, source_dispatch };

  /* With no descriptor to watch, GLib skips the poll function while an urgent source is ready. */
  static GPollFD no_descriptor = { .fd = -1 };

  FLAME_KEEP_ERRNO ();
  g_autoptr (GSource) source = NULL;

  if (!g_atomic_int_compare_and_exchange (&loop.is_installed, FALSE, TRUE))
    return;

  flame_wakeup_find ();
  loop.next_poll = g_main_context_get_poll_func (NULL);
  g_main_context_set_poll_func (NULL, poll_func);

  source = g_source_new (&funcs, sizeof (GSource));
  g_source_set_static_name (source, "(profiler)");
  g_source_set_priority (source, G_MININT);
  g_source_add_poll (source, &no_descriptor);
  g_source_attach (source, NULL);
}

void
flame_loop_open_gate (void)
{
  FLAME_KEEP_ERRNO ();
  FlameState state = flame_runtime_get_state ();

  FLAME_STORE (flame_runtime.gate, &flame_runtime.control->state);

  /* From here on the process is part of the recording, even if it never ends a scope. */
  if (flame_state_is_recording (state))
    flame_threads_get_recorder (state);
  if (flame_runtime.was_forked_from_threads)
    return;

  install ();

  /* A program's first scope may be in a callback that is about to stall. */
  if (g_main_depth () > 0 && g_main_context_is_owner (NULL))
    flame_periods_begin_busy (TRUE);
}

void
flame_loop_wake (void)
{
  FLAME_KEEP_ERRNO ();

  if (g_atomic_int_get (&loop.is_installed) && flame_wakeup_is_intact ())
    g_main_context_wakeup (NULL);
}

void
flame_loop_notice_return (void)
{
  if (g_main_depth () == 0)
    flame_periods_finish (TRUE);
}
