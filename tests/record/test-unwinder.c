/* Unwinds this thread from wherever a signal finds it. */

#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include "libflame/base/flame-errno.h"
#include "libflame/record/flame-modules.h"
#include "libflame/record/flame-stack-bounds.h"
#include "libflame/record/stacks/flame-unwinder.h"
#include "tests/record/scripted.h"

#define N_SNAPSHOTS 1500
#define N_SLEEPS 3

/* Kept whole, and with no tail call, as long as it ends by using the sink. */
#if __has_attribute(noipa)
#define FRAME static __attribute__ ((noipa))
#else
#define FRAME static G_GNUC_NO_INLINE
#endif

static volatile guint64 sink;
static volatile sig_atomic_t has_snapshot;
static volatile sig_atomic_t is_at_work;
static guint64 copy[FLAME_MAX_STACK_COPY / sizeof (guint64)];
static FlameSnapshot snapshot = { .memory = (guint8 *) copy, .mask = G_MAXSIZE };
static FlameBacktrace backtrace;

__attribute__ ((no_sanitize ("address"))) static void
take_snapshot (int signal_number, siginfo_t *info, void *context)
{
  FLAME_KEEP_ERRNO ();
  guintptr start = flame_cpu_read_register (context, FLAME_REGISTER_STACK);

  if (has_snapshot || !is_at_work)
    return;

  for (guint i = 0; i < FLAME_N_REGISTERS; i++)
    snapshot.registers[i] = flame_cpu_read_register (context, i);
  snapshot.known_registers = FLAME_ALL_REGISTERS;
  snapshot.size = MIN (flame_stack_find_top (start) - start, sizeof copy);
  for (gsize i = 0; i < snapshot.size / sizeof *copy; i++)
    copy[i] = ((const volatile guint64 *) GSIZE_TO_POINTER (start))[i];
  has_snapshot = TRUE;
}

static void raise_signal (void);

FRAME void
repeat (void (*func) (void))
{
  is_at_work = func != raise_signal;
  while (!has_snapshot)
    func ();
  is_at_work = FALSE;
}

static void
interrupt (void (*func) (void), int interval_us)
{
  has_snapshot = FALSE;
  setitimer (ITIMER_REAL, &(struct itimerval){ { 0, 5000 }, { 0, interval_us } }, NULL);
  repeat (func);
  setitimer (ITIMER_REAL, &(struct itimerval){ 0 }, NULL);
}

FRAME void
leaf (void)
{
  sink++;
}

/* Its frame is too large for one instruction to make. */
FRAME void
large (void)
{
  volatile char room[70000];

  room[0] = 1;
  leaf ();
  sink += room[0];
}

/* Its frame can be found only by the frame pointer. */
FRAME void
growing (void)
{
  volatile char *room = g_alloca (sink % 64 + 1);

  room[0] = 1;
  large ();
  sink += room[0];
}

/* Through the linker's stubs, and into the kernel's vDSO. */
FRAME void
outside (void)
{
  struct timespec now;

  sink += g_direct_hash (&now);
  if (sink % 8 == 0)
    clock_gettime (CLOCK_MONOTONIC, &now);
  sink++;
}

FRAME void
compute (void)
{
  growing ();
  outside ();
  sink++;
}

FRAME void
handler (int signal_number)
{
  repeat (compute);
  sink++;
}

FRAME void
raise_signal (void)
{
  raise (SIGUSR1);
  sink++;
}

static GMutex mutex;
static GCond condition;

FRAME void
sleep_in_poll (void)
{
  sink += poll (NULL, 0, 5);
}

FRAME void
sleep_in_condition (void)
{
  g_mutex_lock (&mutex);
  g_cond_wait_until (&condition, &mutex, g_get_monotonic_time () + 5000);
  g_mutex_unlock (&mutex);
  sink++;
}

FRAME void
call_futex (void)
{
  static const struct timespec timeout = { .tv_nsec = 5000000 };
  static int word;

  sink += syscall (SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, &timeout);
}

FRAME void
sleep_in_futex (void)
{
  call_futex ();
  sink++;
}

/* The functions of this file in the snapshot's stack, from the outermost. */
static char *
describe_stack (void)
{
#define KNOW(name)  \
  {                 \
    name, " " #name \
  }
  static const struct
  {
    gconstpointer start;
    const char *name;
  } known[] = {
    KNOW (repeat),        KNOW (leaf),           KNOW (large),      KNOW (growing),
    KNOW (outside),       KNOW (compute),        KNOW (handler),    KNOW (raise_signal),
    KNOW (sleep_in_poll), KNOW (sleep_in_futex), KNOW (call_futex), KNOW (sleep_in_condition),
  };
  GString *text = g_string_new (NULL);
  guint32 address;
  guint32 module = flame_module_locate (leaf, &address);
  const char *base = (const char *) leaf - address;

  flame_unwind (&snapshot, &backtrace);
  for (guint i = backtrace.n_frames; i-- > 0;)
    if (backtrace.frames[i].module == 0)
      g_string_append (text, " (unknown)");
    else if (backtrace.frames[i].module == module)
      for (guint j = 0; j < G_N_ELEMENTS (known); j++)
        if (flame_module_find_function (base + backtrace.frames[i].address) == known[j].start &&
            flame_module_find_function ((const char *) known[j].start + 1) == known[j].start)
          g_string_append (text, known[j].name);

  return g_strchug (g_string_free (text, FALSE));
}

static void
assert_stacks (void (*func) (void), const char *prefix, int n_snapshots)
{
  static const char *const stacks[] = {
    "repeat",
    "repeat compute",
    "repeat compute growing",
    "repeat compute growing large",
    "repeat compute growing large leaf",
    "repeat compute outside",
    NULL,
  };
  int n_deep = 0;

  for (int i = 0; i < n_snapshots || n_deep == 0; i++)
    {
      g_autofree char *stack = NULL;

      interrupt (func, g_test_rand_int_range (50, 150));
      stack = describe_stack ();
      if (!g_str_has_prefix (stack, prefix) || !g_strv_contains (stacks, stack + strlen (prefix)))
        g_error ("“%s”, from address %x", stack, backtrace.frames[0].address);
      n_deep += strstr (stack, "growing large") != NULL;
    }
}

static void
test_at_any_instruction (void)
{
  assert_stacks (compute, "", N_SNAPSHOTS);
}

static void
test_out_of_a_signal_handler (void)
{
  signal (SIGUSR1, handler);
  assert_stacks (raise_signal, "repeat raise_signal handler ", 20);
}

/* With LD_BIND_NOT, each call into a library goes through the dynamic linker. Its tables are wrong
 * at a few of its instructions. */
static void
test_out_of_the_dynamic_linker (void)
{
  int n_right = 0;

  for (int i = 0; i < 100; i++)
    {
      g_autofree char *stack = NULL;

      interrupt (outside, 1000);
      stack = describe_stack ();
      n_right += g_str_equal (stack, "repeat outside") || g_str_equal (stack, "repeat");
    }
  g_assert_cmpint (n_right, >=, 80);
}

/* Of a sleeping thread, the kernel tells two registers. They must give the same callers as all. */
static void
assert_sleep (void (*func) (void), const char *expected)
{
  for (int n_sleeps = 0; n_sleeps < N_SLEEPS;)
    {
      g_autofree char *from_all = NULL;
      g_autofree char *from_two = NULL;
      guint n_frames;

      interrupt (func, 1000);
      from_all = describe_stack ();
      n_frames = backtrace.n_frames;
      if (!backtrace.is_after_system_call)
        continue;

      snapshot.known_registers =
          FLAME_REGISTER_BIT (FLAME_REGISTER_STACK) | FLAME_REGISTER_BIT (FLAME_REGISTER_CODE);
      from_two = describe_stack ();
      g_assert_cmpstr (from_all, ==, expected);
      g_assert_cmpstr (from_two, ==, expected);
      g_assert_cmpuint (backtrace.n_frames, ==, n_frames);
      n_sleeps++;
    }
}

static void
test_from_two_registers (void)
{
  assert_sleep (sleep_in_poll, "repeat sleep_in_poll");
  assert_sleep (sleep_in_condition, "repeat sleep_in_condition");
  assert_sleep (sleep_in_futex, "repeat sleep_in_futex call_futex");
}

int
main (int argc, char **argv)
{
  scripted_init (&argc, &argv, (FlameSettings) FLAME_SETTINGS_DEFAULT);
  scripted_restart ();
  work ("makes the capture, which the modules go into", 0);
  sigaction (SIGALRM, &(struct sigaction){ .sa_sigaction = take_snapshot, .sa_flags = SA_SIGINFO },
             NULL);

  if (g_getenv ("LD_BIND_NOT") != NULL)
    {
      scripted_add_test ("/unwinder/out-of-the-dynamic-linker", test_out_of_the_dynamic_linker);
      return g_test_run ();
    }

  scripted_add_test ("/unwinder/at-any-instruction", test_at_any_instruction);
  scripted_add_test ("/unwinder/out-of-a-signal-handler", test_out_of_a_signal_handler);
  scripted_add_test ("/unwinder/from-two-registers", test_from_two_registers);
  return g_test_run ();
}
