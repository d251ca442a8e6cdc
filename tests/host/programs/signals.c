/* Programs that would notice a signal: by its number, or by the stack that it needs. */

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/time.h>
#include <ucontext.h>

#include "tests/host/programs/scenes.h"

#define PAGE 4096
#define N_ROUNDS 12

static volatile sig_atomic_t n_handled;

static void
count (int signal_number)
{
  n_handled++;
}

/* The stack has no room for the frame of a signal. */
static void
work_on_small_fiber (void)
{
  FLAME_SCOPE ("fiber"); /* in a linked program, this gives the thread a stack for signals */
  char *pages = mmap (NULL, 3 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ucontext_t caller, fiber;

  g_assert_no_errno (mprotect (pages + PAGE, PAGE, PROT_READ | PROT_WRITE));
  getcontext (&fiber);
  fiber.uc_stack = (stack_t){ .ss_sp = pages + PAGE, .ss_size = 1024 };
  fiber.uc_link = &caller;
  makecontext (&fiber, long_work, 0);

  read_cpu_ns (); /* the loader needs more stack to bind a symbol */
  swapcontext (&caller, &fiber);
}

static void
have_worker_use_fiber (void)
{
  call_on_worker (work_on_small_fiber);
}

SCENE (small_fiber)
{
  call_in_loop (g_str_equal (argument, "worker") ? have_worker_use_fiber : work_on_small_fiber);
}

static void
take_sigurg (void)
{
  struct sigaction before;

  long_work ();
  for (int i = 0; i < N_ROUNDS; i++)
    {
      sigaction (SIGURG, &(struct sigaction){ .sa_handler = count }, &before);
      g_assert_true (before.sa_handler == SIG_DFL);
      COMPUTE (5);
      g_assert_no_errno (raise (SIGURG));
      signal (SIGURG, SIG_DFL);
      COMPUTE (6);
    }
  g_assert_cmpint (n_handled, ==, N_ROUNDS);
}

SCENE (own_sigurg) { call_in_loop (take_sigurg); }

static void
take_sigprof (void)
{
  struct itimerval timer = { { 0, 4000 }, { 0, 4000 } };

  long_work ();
  g_assert_true (signal (SIGPROF, count) == SIG_DFL);
  COMPUTE (20);
  g_assert_cmpint (n_handled, ==, 0);

  g_assert_no_errno (setitimer (ITIMER_PROF, &timer, NULL));
  while (n_handled < 3)
    COMPUTE (1);
  setitimer (ITIMER_PROF, &(struct itimerval){ 0 }, NULL);
}

SCENE (own_sigprof) { call_in_loop (take_sigprof); }

static void
expect_no_signal (const sigset_t *all)
{
  struct signalfd_siginfo info;
  int fd;

  if (g_str_equal (argument, "signalfd"))
    {
      g_assert_no_errno (fd = signalfd (-1, all, SFD_NONBLOCK));
      g_assert_cmpint (read (fd, &info, sizeof info), ==, -1);
      close (fd);
    }
  else
    g_assert_cmpint (sigtimedwait (all, NULL, &(struct timespec){ .tv_nsec = 6000000 }), ==, -1);
}

static void
block_now_and_then (void)
{
  sigset_t all, before;
  int signal_number;

  sigfillset (&all);
  long_work ();
  for (int i = 0; i < N_ROUNDS; i++)
    {
      sigprocmask (SIG_BLOCK, &all, &before);
      COMPUTE (5);
      expect_no_signal (&all);
      sigprocmask (SIG_SETMASK, &before, NULL);
      COMPUTE (6);
    }

  /* One of its own still comes through. */
  sigprocmask (SIG_BLOCK, &all, NULL);
  kill (getpid (), SIGURG);
  sigwait (&all, &signal_number);
  g_assert_cmpint (signal_number, ==, SIGURG);
}

SCENE (blocked_signals) { call_in_loop (block_now_and_then); }

/* While a thread waits for signals, the kernel shows them as not blocked. */
static void
wait_for_signals (void)
{
  sigset_t all;

  sigfillset (&all);
  for (int i = 0; i < N_ROUNDS; i++)
    {
      expect_no_signal (&all);
      COMPUTE (5);
    }
}

static void
have_signal_thread (void)
{
  sigset_t all, before;

  sigfillset (&all);
  sigprocmask (SIG_BLOCK, &all, &before);
  call_on_worker (wait_for_signals);
  sigprocmask (SIG_SETMASK, &before, NULL);
  long_work ();
}

SCENE (signal_thread) { call_in_loop (have_signal_thread); }
