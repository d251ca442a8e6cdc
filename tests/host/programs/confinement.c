/* Programs that confine themselves: with filters, namespaces, limits and fewer privileges. */

#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "tests/host/programs/scenes.h"

#define NOBODY 65534
#define MIB ((gsize) 1 << 20)

#define IF_CALL(name, action) \
  BPF_JUMP (BPF_JMP | BPF_JEQ | BPF_K, SYS_##name, 0, 1), BPF_STMT (BPF_RET | BPF_K, action)
#define ALLOW(name) IF_CALL (name, SECCOMP_RET_ALLOW)
#define FORBID(name) IF_CALL (name, SECCOMP_RET_KILL_PROCESS)

static void
add_filter (struct sock_filter *rules, guint n_rules)
{
  struct sock_fprog filter = { n_rules, rules };

  g_assert_no_errno (prctl (PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
  if (strstr (argument, "all-threads") != NULL)
    g_assert_no_errno (
        syscall (SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, &filter));
  else
    g_assert_no_errno (prctl (PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter));
}

static void
forbid_debugging (void)
{
  struct sock_filter rules[] = {
    BPF_STMT (BPF_LD | BPF_W | BPF_ABS, offsetof (struct seccomp_data, nr)),
    FORBID (perf_event_open),
    FORBID (process_vm_readv),
    FORBID (ptrace),
    FORBID (timer_create),
    BPF_STMT (BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };

  add_filter (rules, G_N_ELEMENTS (rules));
}

/* What the scene needs, and what the manual asks for. */
static void
allow_little (void)
{
  struct sock_filter rules[] = {
    BPF_STMT (BPF_LD | BPF_W | BPF_ABS, offsetof (struct seccomp_data, nr)),
    ALLOW (brk),
    ALLOW (clock_gettime),
    ALLOW (clock_nanosleep),
    ALLOW (eventfd2),
    ALLOW (exit_group),
    ALLOW (futex),
    ALLOW (getpid),
    ALLOW (gettid),
    ALLOW (madvise),
    ALLOW (mmap),
    ALLOW (munmap),
#ifdef SYS_poll
    ALLOW (poll),
#endif
    ALLOW (ppoll),
    ALLOW (read),
    ALLOW (write),
    BPF_STMT (BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
  };

  add_filter (rules, G_N_ELEMENTS (rules));
}

static gboolean
turn (gpointer n_left)
{
  return --*(int *) n_left > 0;
}

/* @confine is called before the loop, or in the middle of a stall. */
static void (*confine) (void);

static void
confine_in_stall (void)
{
  long_work ();
  confine ();
  long_work ();
}

static void
run_confined (void (*func) (void))
{
  int n_turns = 100;

  confine = func;
  if (strstr (argument, "early") != NULL)
    {
      confine ();
      call_in_loop (long_work);
    }
  else
    call_in_loop (confine_in_stall);

  for (g_idle_add (turn, &n_turns); n_turns > 0;)
    g_main_context_iteration (NULL, TRUE);
}

SCENE (lenient_filter) { run_confined (forbid_debugging); }

SCENE (strict_filter) { run_confined (allow_little); }

static void
enter_user_namespace (void)
{
  g_assert_no_errno (g_str_equal (argument, "syscall") ? syscall (SYS_unshare, CLONE_NEWUSER)
                                                       : unshare (CLONE_NEWUSER));
}

SCENE (user_namespace) { run_confined (enter_user_namespace); }

/* As sandboxes do it: no handler of fork() runs, so the child has stale records of threads. */
static void
clone_and_enter_user_namespace (void)
{
  GPid child = _Fork ();
  int status;

  if (child == 0)
    {
      alarm (30);
      signal (SIGURG, SIG_DFL);
      _exit (unshare (CLONE_NEWUSER) != 0);
    }

  waitpid (child, &status, 0);
  g_assert_cmpint (status, ==, 0);
}

SCENE (user_namespace_in_clone) { run_confined (clone_and_enter_user_namespace); }

/* libc makes every thread change its ids, and aborts if only some of them may. */
static void
become_nobody (void)
{
  struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
  struct __user_cap_data_struct kept[2] = { { 1 << CAP_SETGID, 1 << CAP_SETGID } };

  g_assert_no_errno (prctl (PR_SET_KEEPCAPS, 1, 0, 0, 0));
  g_assert_no_errno (setuid (NOBODY));
  g_assert_no_errno (syscall (SYS_capset, &header, kept));
  g_assert_no_errno (setgid (NOBODY));
}

SCENE (kept_capability) { run_confined (become_nobody); }

static void
limit_address_space (void)
{
  g_assert_no_errno (setrlimit (RLIMIT_AS, &(struct rlimit){ 160 * MIB, 160 * MIB }));
}

SCENE (address_limit)
{
  run_confined (limit_address_space);
  g_assert_true (mmap (NULL, 110 * MIB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) !=
                 MAP_FAILED);
}

static G_GNUC_NO_INLINE void
hang (void)
{
  FLAME_SCOPE ("hang");

  if (g_str_equal (argument, "undumpable"))
    {
      g_assert_no_errno (getuid () == 0 ? setuid (NOBODY) : 0);
      g_assert_no_errno (prctl (PR_SET_DUMPABLE, 0, 0, 0, 0));
    }

  /* One long system call, which no signal but the last interrupts. */
  if (g_str_equal (argument, "kernel") && vfork () == 0) /* NOLINT(*vfork) */
    {
      g_usleep (3 * LONG_MS * G_TIME_SPAN_MILLISECOND);
      kill (getppid (), SIGKILL);
      _exit (0);
    }

  g_usleep (3 * LONG_MS * G_TIME_SPAN_MILLISECOND);
  kill (getpid (), SIGKILL);
}

SCENE (hang) { call_in_loop (hang); }
