/* Stands in for the functions of libc that would go wrong for the program while the profiler has
 * its threads, its signal handler or its memory. Each lets the probe step aside, and passes the
 * call on. */

#include "libflame/preload/flame-libc.h"

/* Meson asks for large files, which would make one name of each pair below stand for the other. */
#undef _FILE_OFFSET_BITS

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "libflame/capture/flame-atomic.h"
#include "libflame/preload/flame-segment.h"
#include "libflame/record/flame-hooks.h"

#define FOR_EACH_HOOK(X)            \
  X (flame_hooks_fit_address_limit) \
  X (flame_hooks_give_up_signal)    \
  X (flame_hooks_notice_thread)     \
  X (flame_hooks_pause_threads)     \
  X (flame_hooks_regain_signal)     \
  X (flame_hooks_resume_threads)    \
  X (flame_hooks_wants_thread_start)

#define FOR_EACH_FUNCTION(X) \
  X (prlimit)                \
  X (prlimit64)              \
  X (pthread_create)         \
  X (setns)                  \
  X (setrlimit)              \
  X (setrlimit64)            \
  X (sigaction)              \
  X (signal)                 \
  X (unshare)

#define MEMBER(name) __typeof__ (name) *name; /* NOLINT(bugprone-macro-parentheses) */

typedef struct
{
  FOR_EACH_HOOK (MEMBER)
} Probe;

typedef struct
{
  FOR_EACH_FUNCTION (MEMBER)
} Libc;

typedef struct
{
  void *(*func) (void *);
  void *data;
} ThreadStart;

static Libc libc;
static const Probe *connected; /* publishes its members; NULL until the process has the probe */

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

void
flame_libc_connect (void *library)
{
  static Probe probe;

#define FIND(name) probe.name = dlsym (library, #name);
  FOR_EACH_HOOK (FIND)
#undef FIND
  FLAME_RELEASE (connected, &probe);
}

/* The body of a stand-in that, if @condition holds, has the probe do @before and @after. */
#define PASS_ON(condition, before, after, name, ...)                   \
  const Probe *probe = (condition) ? FLAME_ACQUIRE (connected) : NULL; \
  __typeof__ (name (__VA_ARGS__)) result;                              \
                                                                       \
  if (probe != NULL)                                                   \
    (before) ();                                                       \
  result = NEXT (name) (__VA_ARGS__);                                  \
  if (probe != NULL)                                                   \
    (after) ();                                                        \
  return result

#define WITHOUT_THREADS(condition, ...)                                                    \
  PASS_ON (condition, probe->flame_hooks_pause_threads, probe->flame_hooks_resume_threads, \
           __VA_ARGS__)

#define WITHOUT_HANDLER(condition, ...)                                                    \
  PASS_ON (condition, probe->flame_hooks_give_up_signal, probe->flame_hooks_regain_signal, \
           __VA_ARGS__)

/* Only a process with one thread may enter some namespaces. */

int
unshare (int flags)
{
  WITHOUT_THREADS (flags & (CLONE_NEWUSER | CLONE_THREAD | CLONE_SIGHAND | CLONE_VM), unshare,
                   flags);
}

int
setns (int fd, int nstype)
{
  WITHOUT_THREADS (nstype != CLONE_NEWNET, setns, fd, nstype);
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

static int
fit_limit (int resource, int result)
{
  const Probe *probe = FLAME_ACQUIRE (connected);

  if (probe != NULL && resource == RLIMIT_AS)
    probe->flame_hooks_fit_address_limit ();
  return result;
}

int
setrlimit (__rlimit_resource_t resource, const struct rlimit *rlimits)
{
  return fit_limit (resource, NEXT (setrlimit) (resource, rlimits));
}

int
setrlimit64 (__rlimit_resource_t resource, const struct rlimit64 *rlimits)
{
  return fit_limit (resource, NEXT (setrlimit64) (resource, rlimits));
}

int
prlimit (pid_t pid,
         enum __rlimit_resource resource,
         const struct rlimit *new_limit,
         struct rlimit *old_limit)
{
  return fit_limit (resource, NEXT (prlimit) (pid, resource, new_limit, old_limit));
}

int
prlimit64 (pid_t pid,
           enum __rlimit_resource resource,
           const struct rlimit64 *new_limit,
           struct rlimit64 *old_limit)
{
  return fit_limit (resource, NEXT (prlimit64) (pid, resource, new_limit, old_limit));
}

static void *
start_thread (void *data)
{
  ThreadStart start = *(ThreadStart *) data;

  free (data);
  FLAME_ACQUIRE (connected)->flame_hooks_notice_thread (TRUE);
  return start.func (start.data);
}

/* A new thread is sampled from its start, and has a stack for the signal if it needs one. */
int
pthread_create (pthread_t *newthread,
                const pthread_attr_t *attr,
                void *(*start_routine) (void *),
                void *arg)
{
  const Probe *probe = FLAME_ACQUIRE (connected);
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
