/* Scenes for sampling every thread. Work is measured in CPU time, so that load changes no share. */

#include <pthread.h>
#include <signal.h>

#include "tests/record/subject.h"

static volatile guint64 sink;

static gint64
get_cpu_us (void)
{
  struct timespec now;

  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * G_USEC_PER_SEC + now.tv_nsec / 1000;
}

#define DEFINE_WORK(name, step)                                                         \
  static G_GNUC_NO_INLINE void name (double ms)                                         \
  {                                                                                     \
    for (gint64 end_us = get_cpu_us () + (gint64) (ms * 1000); get_cpu_us () < end_us;) \
      for (guint64 i = __LINE__; i < 20000; i++)                                        \
        {                                                                               \
          guint64 value = (step);                                                       \
                                                                                        \
          __asm__ volatile("" : : "r"(value));                                          \
        }                                                                               \
  }

DEFINE_WORK (alpha, i)
DEFINE_WORK (bravo, i)
DEFINE_WORK (charlie, i)
DEFINE_WORK (call_system, getppid ())

static void
run_once (GSourceOnceFunc func)
{
  g_idle_add_once (func, NULL);
  g_main_context_iteration (NULL, FALSE);
  g_main_context_iteration (NULL, FALSE);
}

/* It is made, and begins to compute, while the whole program is idle. */
static gpointer
work_late (gpointer data)
{
  g_usleep (100000);
  charlie (300);
  return NULL;
}

static gpointer
make_worker_late (gpointer loop)
{
  g_usleep (200000);
  g_thread_join (g_thread_new ("late", work_late, NULL));
  g_main_loop_quit (loop);
  return NULL;
}

static void
play_shares (void)
{
  g_autoptr (GMainLoop) loop = g_main_loop_new (NULL, FALSE);

  flame_is_enabled ();
  alpha (400);
  bravo (200);
  call_system (300);
  g_thread_unref (g_thread_new ("sleeper", make_worker_late, loop));
  g_main_loop_run (loop);
}

static gpointer
work_alongside (gpointer data)
{
  bravo (1000);
  return NULL;
}

/* Their timers fire at the same tick, so one wakes the watcher as the other enters the handler. */
static void
play_together (void)
{
  GThread *other;

  flame_is_enabled ();
  other = g_thread_new ("other", work_alongside, NULL);
  alpha (1000);
  g_thread_join (other);
}

/* The scopes are far shorter than the time between two samples. */
static G_GNUC_NO_INLINE void
hold_scopes (void)
{
  for (int i = 0; i < 2000; i++)
    {
      {
        FLAME_SCOPE ("a");

        alpha (0.1);
      }
      {
        FLAME_SCOPE ("b");

        bravo (0.1);
      }
    }
}

static void
play_short_scopes (void)
{
  hold_scopes ();
  sink++;
}

static G_GNUC_NO_INLINE void
descend (int depth)
{
  if (depth > 0)
    descend (depth - 1);
  else
    alpha (100);
  sink++;
}

/* A function with no unwinding rules, which calls its argument. */
#if defined(__x86_64__)
void call_without_rules (void (*func) (void));
__asm__(".text; .type call_without_rules, @function\n"
        "call_without_rules: push %rax; call *%rdi; pop %rax; ret\n"
        ".size call_without_rules, . - call_without_rules");
#elif defined(__aarch64__)
void call_without_rules (void (*func) (void));
__asm__(".text; .type call_without_rules, @function\n"
        "call_without_rules: str x30, [sp, -16]!; blr x0; ldr x30, [sp], 16; ret\n"
        ".size call_without_rules, . - call_without_rules");
#else
#define call_without_rules(func) func ()
#endif

static void
be_cut_off (void)
{
  bravo (100);
  sink++;
}

static void
on_signal (int signal_number)
{
  charlie (100);
  sink++;
}

static void
play_odd_stacks (void)
{
  flame_is_enabled ();
  descend (2000);
  call_without_rules (be_cut_off);
  signal (SIGUSR1, on_signal);
  raise (SIGUSR1);
  sink++;
}

static void
stall_in_alpha (gpointer data)
{
  alpha (200);
  sink++;
}

static void
play_long_run (void)
{
  flame_is_enabled ();
  run_once (stall_in_alpha);
  for (int i = 0; i < 100; i++)
    {
      run_once (g_free);
      bravo (20);
    }

  announce ();
  await_line ();
}

static gboolean
doze_briefly (gpointer slept_us)
{
  gint64 start = g_get_monotonic_time ();

  g_usleep (2000);
  *(gint64 *) slept_us += g_get_monotonic_time () - start;
  return G_SOURCE_CONTINUE;
}

static void
play_short_waits (void)
{
  gint64 slept_us = 0;

  flame_is_enabled ();
  g_timeout_add (5, doze_briefly, &slept_us);
  while (slept_us < 600000)
    g_main_context_iteration (NULL, TRUE);
}

static G_GNUC_NO_INLINE void
wait_long (void)
{
  g_usleep (300000);
  sink++;
}

static G_GNUC_NO_INLINE void
wait_next (void)
{
  g_usleep (100000);
  sink++;
}

/* Between its two waits, the thread runs for microseconds. */
static void
wait_twice (gpointer data)
{
  wait_long ();
  wait_next ();
}

static void
play_two_waits (void)
{
  flame_is_enabled ();
  for (int i = 0; i < 4; i++)
    run_once (wait_twice);
}

static struct
{
  pthread_mutex_t pthread_mutex;
  GMutex mutex;
  GCond condition;
  GThread *thread;
  gboolean is_done;
  int is_ready;
} shared = { PTHREAD_MUTEX_INITIALIZER };

static gboolean
is_kind (const char *kind)
{
  return g_str_has_prefix (arguments[0], kind);
}

static G_GNUC_NO_INLINE void
hold_up (void)
{
  g_atomic_int_set (&shared.is_ready, TRUE);
  if (g_str_has_suffix (arguments[0], "-asleep"))
    g_usleep (300000);
  else
    charlie (200);
  sink++;
}

static gpointer
block (gpointer data)
{
  pthread_mutex_lock (&shared.pthread_mutex);
  if (is_kind ("gmutex"))
    g_mutex_lock (&shared.mutex);
  hold_up ();
  if (!is_kind ("gmutex"))
    g_mutex_lock (&shared.mutex);
  shared.is_done = TRUE;
  g_cond_signal (&shared.condition);
  g_mutex_unlock (&shared.mutex);
  pthread_mutex_unlock (&shared.pthread_mutex);
  return NULL;
}

static void
be_blocked (gpointer data)
{
  if (is_kind ("join"))
    g_thread_join (g_steal_pointer (&shared.thread));
  if (is_kind ("pthread"))
    {
      pthread_mutex_lock (&shared.pthread_mutex);
      pthread_mutex_unlock (&shared.pthread_mutex);
    }

  g_mutex_lock (&shared.mutex);
  while (!shared.is_done)
    g_cond_wait (&shared.condition, &shared.mutex);
  g_mutex_unlock (&shared.mutex);
  g_usleep (20000);
}

static void
play_blocked (void)
{
  flame_is_enabled ();
  shared.thread = g_thread_new ("blocker", block, NULL);
  while (!g_atomic_int_get (&shared.is_ready))
    g_usleep (1000);
  run_once (be_blocked);
  g_clear_pointer (&shared.thread, g_thread_join);
}

const Scene sample_scenes[] = {
  { "shares", play_shares },
  { "together", play_together },
  { "short-scopes", play_short_scopes },
  { "odd-stacks", play_odd_stacks },
  { "long-run", play_long_run },
  { "short-waits", play_short_waits },
  { "two-waits", play_two_waits },
  { "blocked", play_blocked },
  { NULL },
};
