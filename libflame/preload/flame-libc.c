/* Stands in for the functions of libc that would go wrong for the program while the profiler has
 * its threads, its signal handler or its memory. Each lets the probe step aside, and passes the
 * call on. */

/* Meson asks for large files, which would make one name of each pair below stand for the other. */
#undef _FILE_OFFSET_BITS
#undef _TIME_BITS

#include <dlfcn.h>
#include <errno.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "libflame/capture/flame-atomic.h"
#include "libflame/preload/flame-probe.h"
#include "libflame/preload/flame-segment.h"

/* No header declares the first. The others take variable arguments, which arrive as these do. */
int capset (void *header, const void *data);
int stand_in_for_prctl (int option, long a, long b, long c, long d) __asm__("prctl");
long stand_in_for_syscall (long number, long a, long b, long c, long d, long e, long f) __asm__(
    "syscall");

/* glibc has a type of its own for the resource, and two more functions for 64-bit limits. */
#ifdef __GLIBC__
typedef __rlimit_resource_t Resource;
#define FOR_EACH_LARGE_FUNCTION(X) X (prlimit64) X (setrlimit64)
#else
typedef int Resource;
#define FOR_EACH_LARGE_FUNCTION(X)
#endif

#define FOR_EACH_FUNCTION(X)  \
  FOR_EACH_LARGE_FUNCTION (X) \
  X (capset)                  \
  X (fork)                    \
  X (prctl)                   \
  X (prlimit)                 \
  X (pthread_create)          \
  X (setns)                   \
  X (setrlimit)               \
  X (sigaction)               \
  X (signal)                  \
  X (signalfd)                \
  X (sigtimedwait)            \
  X (sigwait)                 \
  X (sigwaitinfo)             \
  X (syscall)                 \
  X (unshare)

typedef struct
{
  FOR_EACH_FUNCTION (FLAME_FUNCTION_MEMBER)
} Libc;

typedef struct
{
  void *(*func) (void *);
  void *data;
} ThreadStart;

static Libc libc;

/* libc's own. A constructor that runs before ours may need one. */
#define NEXT(name) (FLAME_LOAD (libc.name) ?: (__typeof__ (name) *) dlsym (RTLD_NEXT, #name))

/* They are looked up early, since some are called in signal handlers and after vfork(). */
__attribute__ ((constructor (101))) static void
find_libc (void)
{
#define FIND(name) FLAME_STORE (libc.name, NEXT (name));
  FOR_EACH_FUNCTION (FIND)
#undef FIND
}

/* The body of a stand-in that, if @condition holds, has the probe do @before and @after. */
#define PASS_ON(condition, before, after, name, ...)                 \
  const FlameProbe *probe = (condition) ? flame_probe_get () : NULL; \
  __typeof__ (name (__VA_ARGS__)) result;                            \
                                                                     \
  if (probe != NULL)                                                 \
    (before) ();                                                     \
  result = NEXT (name) (__VA_ARGS__);                                \
  if (probe != NULL)                                                 \
    (after) ();                                                      \
  return result

#define WITHOUT_THREADS(condition, ...)                                                    \
  PASS_ON (condition, probe->flame_hooks_pause_threads, probe->flame_hooks_resume_threads, \
           __VA_ARGS__)

#define WITHOUT_HANDLER(condition, ...)                                                    \
  PASS_ON (condition, probe->flame_hooks_give_up_signal, probe->flame_hooks_regain_signal, \
           __VA_ARGS__)

/* Only a process with one thread may enter some namespaces. And capabilities are each thread's own,
 * so ours are made anew to get the same: libc aborts if only some threads may change their ids. */
static gboolean
needs_one_thread (long call, long a, long b)
{
  return call == SYS_capset || (call == SYS_setns && (int) b != CLONE_NEWNET) ||
         (call == SYS_unshare && (a & (CLONE_NEWUSER | CLONE_THREAD | CLONE_SIGHAND | CLONE_VM)));
}

int
unshare (int flags)
{
  WITHOUT_THREADS (needs_one_thread (SYS_unshare, flags, 0), unshare, flags);
}

int
setns (int fd, int nstype)
{
  WITHOUT_THREADS (needs_one_thread (SYS_setns, fd, nstype), setns, fd, nstype);
}

int
capset (void *header, const void *data)
{
  WITHOUT_THREADS (TRUE, capset, header, data);
}

/* A call with no filter only asks what the kernel can do. */
static void
look_for_filter (long call, long a, long b, long c)
{
  gboolean is_filter = (call == SYS_seccomp && (int) a == SECCOMP_SET_MODE_FILTER) ||
                       (call == SYS_prctl && (int) a == PR_SET_SECCOMP);
  const FlameProbe *probe = is_filter && c != 0 ? flame_probe_get () : NULL;

  if (probe != NULL)
    probe->flame_hooks_expect_filter (call == SYS_seccomp && (b & SECCOMP_FILTER_FLAG_TSYNC));
}

int
stand_in_for_prctl (int option, long a, long b, long c, long d)
{
  look_for_filter (SYS_prctl, option, a, b);
  return NEXT (prctl) (option, a, b, c, d);
}

long
stand_in_for_syscall (long number, long a, long b, long c, long d, long e, long f)
{
  look_for_filter (number, a, b, c);
  WITHOUT_THREADS (needs_one_thread (number, a, b), syscall, number, a, b, c, d, e, f);
}

/* The program finds the sampling signal as it left it, and gets none that a timer of ours has sent.
 */

int
sigaction (int sig, const struct sigaction *act, struct sigaction *oact)
{
  WITHOUT_HANDLER (sig == SIGURG, sigaction, sig, act, oact);
}

sighandler_t
signal (int sig, sighandler_t handler)
{
  WITHOUT_HANDLER (sig == SIGURG, signal, sig, handler);
}

/* NULL unless the program asks for a set of signals that may hold one of the probe's. */
static const FlameProbe *
get_probe_for_signals (const sigset_t *set)
{
  return sigismember (set, SIGURG) ? flame_probe_get () : NULL;
}

int
sigtimedwait (const sigset_t *set, siginfo_t *info, const struct timespec *timeout)
{
  const FlameProbe *probe = get_probe_for_signals (set);
  siginfo_t taken;
  int result;

  if (probe == NULL)
    return NEXT (sigtimedwait) (set, info, timeout);

  /* A timer on CPU time can only have fired before the wait, so the timeout is still whole. */
  while ((result = NEXT (sigtimedwait) (set, &taken, timeout)) == SIGURG &&
         taken.si_code == SI_TIMER && (taken.si_value.sival_int & ~0xffff) == FLAME_TIMER_MARK)
    {
      probe->flame_hooks_give_up_signal (); /* or the timer would count as still running */
      probe->flame_hooks_regain_signal ();
    }

  if (result > 0 && info != NULL)
    *info = taken;
  return result;
}

int
sigwaitinfo (const sigset_t *set, siginfo_t *info)
{
  return get_probe_for_signals (set) != NULL ? sigtimedwait (set, info, NULL)
                                             : NEXT (sigwaitinfo) (set, info);
}

int
sigwait (const sigset_t *set, int *sig)
{
  int result;

  if (get_probe_for_signals (set) == NULL)
    return NEXT (sigwait) (set, sig);
  if ((result = (int) TEMP_FAILURE_RETRY (sigtimedwait (set, NULL, NULL))) < 0)
    return errno;

  *sig = result;
  return 0;
}

/* What is read from it cannot be sifted, so the signal stays the program's. */
int
signalfd (int fd, const sigset_t *mask, int flags)
{
  const FlameProbe *probe = get_probe_for_signals (mask);

  if (probe != NULL)
    probe->flame_hooks_give_up_signal ();
  return NEXT (signalfd) (fd, mask, flags);
}

static int
fit_limit (int resource, int result)
{
  const FlameProbe *probe = flame_probe_get ();

  if (probe != NULL && resource == RLIMIT_AS)
    probe->flame_hooks_fit_address_limit ();
  return result;
}

int
setrlimit (Resource resource, const struct rlimit *rlimits)
{
  return fit_limit (resource, NEXT (setrlimit) (resource, rlimits));
}

int
prlimit (pid_t pid, Resource resource, const struct rlimit *new_limit, struct rlimit *old_limit)
{
  return fit_limit (resource, NEXT (prlimit) (pid, resource, new_limit, old_limit));
}

#ifdef __GLIBC__
int
setrlimit64 (Resource resource, const struct rlimit64 *rlimits)
{
  return fit_limit (resource, NEXT (setrlimit64) (resource, rlimits));
}

int
prlimit64 (pid_t pid,
           Resource resource,
           const struct rlimit64 *new_limit,
           struct rlimit64 *old_limit)
{
  return fit_limit (resource, NEXT (prlimit64) (pid, resource, new_limit, old_limit));
}
#endif

/* Handlers for fork() are too early to start threads: the program's malloc() may not be ready. */
pid_t
fork (void)
{
  const FlameProbe *probe = flame_probe_get ();
  pid_t pid = NEXT (fork) ();

  if (pid == 0 && probe != NULL)
    probe->flame_hooks_notice_fork ();
  return pid;
}

static void *
start_thread (void *data)
{
  ThreadStart start = *(ThreadStart *) data;

  free (data);
  flame_probe_get ()->flame_hooks_notice_thread (TRUE);
  return start.func (start.data);
}

/* A new thread is sampled from its start, and has a stack for the signal if it needs one. */
int
pthread_create (pthread_t *newthread,
                const pthread_attr_t *attr,
                void *(*start_routine) (void *),
                void *arg)
{
  const FlameProbe *probe = flame_probe_get ();
  ThreadStart *start = NULL;
  int failure;

  if (probe != NULL && probe->flame_hooks_wants_thread_start () &&
      !flame_segment_is_ours (start_routine) && (start = malloc (sizeof *start)) != NULL)
    *start = (ThreadStart){ start_routine, arg };

  failure = NEXT (pthread_create) (newthread, attr, start != NULL ? start_thread : start_routine,
                                   start ?: arg);
  if (failure != 0)
    free (start);
  else if (probe != NULL && start == NULL)
    probe->flame_hooks_notice_thread (FALSE);
  return failure;
}
