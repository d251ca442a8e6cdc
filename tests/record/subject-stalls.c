#include <dlfcn.h>
#include <poll.h>
#include <signal.h>
#include <time.h>

#include "tests/record/subject.h"

static GMainLoop *loop;
static volatile guint64 sink;

static gint64
get_cpu_ms (void)
{
  struct timespec now;

  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* By CPU time, so that a loaded machine takes no samples away. */
static G_GNUC_NO_INLINE void
crunch (int ms)
{
  for (gint64 end_ms = get_cpu_ms () + ms; get_cpu_ms () < end_ms;)
    for (int i = 0; i < 100000; i++)
      sink += i;
}

static G_GNUC_NO_INLINE void
doze (int ms)
{
  g_assert_cmpint (nanosleep (&(struct timespec){ ms / 1000, ms % 1000 * 1000000L }, NULL), ==, 0);
}

static G_GNUC_NO_INLINE void
delegate (void (*func) (int), int ms)
{
  func (ms);
  sink++;
}

static gboolean
quit (gpointer data)
{
  g_main_loop_quit (loop);
  return G_SOURCE_REMOVE;
}

static void
run_loop (GSourceFunc func)
{
  flame_is_enabled ();
  loop = g_main_loop_new (NULL, FALSE);
  g_idle_add (func, NULL);
  g_main_loop_run (loop);
}

static gboolean
on_compute (gpointer data)
{
  FLAME_SCOPE ("handler");

  delegate (crunch, 300);
  g_idle_add (quit, NULL);
  return G_SOURCE_REMOVE;
}

static void
play_compute (void)
{
  run_loop (on_compute);
}

static gboolean
on_wait (gpointer data)
{
  delegate (doze, 400);
  return quit (NULL);
}

static void
play_wait (void)
{
  run_loop (on_wait);
}

static gpointer
crunch_elsewhere (gpointer data)
{
  crunch (500);
  g_idle_add (quit, NULL);
  return NULL;
}

static gboolean
on_start_job (gpointer data)
{
  g_thread_unref (g_thread_new ("job", crunch_elsewhere, NULL));
  return G_SOURCE_REMOVE;
}

static void
play_no_stall (void)
{
  crunch (500);
  run_loop (on_start_job);
  doze (600);
}

static gboolean
on_spin (gpointer data)
{
  return get_cpu_ms () < 500 || quit (NULL);
}

static void
play_spin (void)
{
  run_loop (on_spin);
}

static gboolean
on_hang (gpointer data)
{
  FLAME_SCOPE ("stuck");

  announce ();
  delegate (doze, 100000);
  return G_SOURCE_REMOVE;
}

static void
play_hang (void)
{
  run_loop (on_hang);
}

static gboolean
on_everything (gpointer data)
{
  for (gint64 end_ms = get_cpu_ms () + 1000; get_cpu_ms () < end_ms;)
    {
      void *module = dlopen (arguments[0], RTLD_NOW);

      g_assert_nonnull (module);
      dlclose (module);
      for (gsize size = 1; size < 1000000; size *= 2)
        g_free (g_malloc0 (size));
      g_assert_cmpint (nanosleep (&(struct timespec){ .tv_nsec = 1000 }, NULL), ==, 0);
      g_assert_cmpint (poll (NULL, 0, sink++ % 50 == 0), ==, 0);
    }
  return quit (NULL);
}

static void
play_everything (void)
{
  run_loop (on_everything);
}

static void
refuse_signal (int signal_number)
{
  _exit (1);
}

static void
play_own_handler (void)
{
  signal (SIGURG, refuse_signal);
  play_compute ();
}

static void
play_signal_state (void)
{
  struct sigaction action;
  stack_t stack;

  play_compute ();
  sigaction (SIGURG, NULL, &action);
  sigaltstack (NULL, &stack);
  printf ("%s handler, %s stack\n", action.sa_handler == SIG_DFL ? "default" : "a",
          stack.ss_flags & SS_DISABLE ? "no" : "a");
}

static gboolean
on_announce (gpointer data)
{
  announce ();
  return G_SOURCE_REMOVE;
}

static void
play_idle (void)
{
  run_loop (on_announce);
}

static void
play_cpu_time (void)
{
  FLAME_SCOPE ("both");

  work ("waiting", 100);
  {
    FLAME_SCOPE ("computing");

    crunch (50);
  }
}

const Scene stall_scenes[] = {
  { "compute", play_compute },
  { "wait", play_wait },
  { "no-stall", play_no_stall },
  { "spin", play_spin },
  { "hang", play_hang },
  { "everything", play_everything },
  { "own-handler", play_own_handler },
  { "signal-state", play_signal_state },
  { "idle", play_idle },
  { "cpu-time", play_cpu_time },
  { NULL },
};
