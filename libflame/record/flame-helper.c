/* Starts and stops the profiler's own threads. */

#include "libflame/record/flame-helper.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "libflame/base/flame-errno.h"
#include "libflame/capture/flame-atomic.h"
#include "libflame/record/flame-hooks.h"
#include "libflame/record/flame-sandbox.h"

#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#else
#define __libc_single_threaded FALSE
#endif

/* glibc takes the thread-local data of the program's libraries out of the stack, too. */
#define STACK_SIZE ((gsize) 512 * 1024)

/* ThreadSanitizer takes equal numbers in two tables for one descriptor, and reports races. */
extern void __tsan_init (void) __attribute__ ((weak, visibility ("default")));

/* See flame_helpers_before_fork(). */
extern void __asan_init (void) __attribute__ ((weak, visibility ("default")));

typedef struct
{
  GThreadFunc func; /* NULL unless it has been asked for */
  GDestroyNotify interrupt;
  gpointer data;
  pthread_t thread;
  GPid tid; /* 0 unless it is running */
  gboolean has_begun;
  sem_t may_end;
} Helper;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Helper helpers[FLAME_N_HELPERS];
static gboolean should_stop;
static gboolean have_retired;
static pthread_key_t main_thread_key;
static GPid owner_pid;

/* A helper that is done waits until it is joined, or ThreadSanitizer would report a leak. */
static gpointer
run (gpointer data)
{
  Helper *helper = data;

  FLAME_STORE (helper->has_begun, TRUE);
  helper->func (helper->data);
  TEMP_FAILURE_RETRY (sem_wait (&helper->may_end));
  return NULL;
}

static void
create_thread (Helper *helper)
{
  pthread_attr_t attributes;
  sigset_t all, before;
  clockid_t clock;

  if (flame_sandbox_check (NULL))
    return;

  FLAME_STORE (helper->has_begun, FALSE);
  sem_init (&helper->may_end, 0, 0);
  pthread_attr_init (&attributes);
  pthread_attr_setstacksize (&attributes, STACK_SIZE);
  sigfillset (&all);
  pthread_sigmask (SIG_SETMASK, &all, &before);

  /* The id of a thread's CPU clock holds that of the thread. */
  if ((pthread_create (&helper->thread, &attributes, run, helper) == 0 ||
       pthread_create (&helper->thread, NULL, run, helper) == 0) &&
      pthread_getcpuclockid (helper->thread, &clock) == 0)
    FLAME_STORE (helper->tid, ~(clock >> 3));

  pthread_sigmask (SIG_SETMASK, &before, NULL);
  pthread_attr_destroy (&attributes);
}

void
flame_helper_start (FlameHelper id, GThreadFunc func, GDestroyNotify interrupt, gpointer data)
{
  Helper *helper = &helpers[id];

  pthread_mutex_lock (&lock);
  if (helper->func == NULL && !flame_helper_should_stop ())
    {
      helper->func = func;
      helper->interrupt = interrupt;
      helper->data = data;
      create_thread (helper);
    }
  pthread_mutex_unlock (&lock);
}

gboolean
flame_helper_is_running (FlameHelper id)
{
  return FLAME_LOAD (helpers[id].tid) != 0;
}

gboolean
flame_helper_has_id (GPid tid)
{
  for (FlameHelper id = 0; id < FLAME_N_HELPERS; id++)
    if (FLAME_LOAD (helpers[id].tid) == tid)
      return TRUE;
  return FALSE;
}

gboolean
flame_helper_should_stop (void)
{
  return g_atomic_int_get (&should_stop);
}

gboolean
flame_helper_isolate (const char *name)
{
  prctl (PR_SET_NAME, name);
  return __tsan_init == NULL && close_range (0, G_MAXUINT, CLOSE_RANGE_UNSHARE) == 0;
}

gboolean
flame_program_has_threads (void)
{
  FLAME_KEEP_ERRNO ();
  nlink_t n_links = 3; /* the directory's own two, and one for each thread */
  struct stat status;

  for (FlameHelper id = 0; id < FLAME_N_HELPERS; id++)
    n_links += flame_helper_is_running (id);
  return !__libc_single_threaded &&
         (flame_sandbox_binds_program () || stat ("/proc/self/task", &status) != 0 ||
          status.st_nlink > n_links);
}

gboolean
flame_helpers_are_here (void)
{
  return owner_pid == getpid ();
}

void
flame_hooks_pause_threads (void)
{
  FLAME_KEEP_ERRNO ();

  if (!flame_helpers_are_here ())
    return;

  pthread_mutex_lock (&lock);
  g_atomic_int_set (&should_stop, TRUE);

  for (Helper *helper = helpers; helper < helpers + FLAME_N_HELPERS; helper++)
    if (helper->tid != 0)
      {
        helper->interrupt (helper->data);
        sem_post (&helper->may_end);
        pthread_join (helper->thread, NULL);

        /* The kernel still counts a thread for a moment after it has been joined. */
        for (int i = 0; i < 1000 && tgkill (getpid (), helper->tid, 0) == 0; i++)
          usleep (100);
        FLAME_STORE (helper->tid, 0);
      }
}

void
flame_hooks_resume_threads (void)
{
  FLAME_KEEP_ERRNO ();

  if (!flame_helpers_are_here ())
    return;

  g_atomic_int_set (&should_stop, have_retired);
  for (Helper *helper = helpers; helper < helpers + FLAME_N_HELPERS; helper++)
    if (helper->func != NULL && !have_retired)
      create_thread (helper);
  pthread_mutex_unlock (&lock);
}

void
flame_helpers_retire (void)
{
  flame_hooks_pause_threads ();
  have_retired = TRUE;
  flame_hooks_resume_threads ();
}

/* After pthread_exit() in main(), the process lives until its last thread ends. That must not be
 * one of ours: they never end by themselves, and lack the descriptors for flushing its output. */
static void
main_thread_ended (gpointer data)
{
  flame_helpers_retire ();
}

void
flame_helpers_init (void)
{
  owner_pid = getpid ();
  pthread_key_create (&main_thread_key, main_thread_ended);
  if (gettid () == getpid ())
    pthread_setspecific (main_thread_key, helpers);
}

/* AddressSanitizer allocates as a thread begins, and that of GCC 12 does not take its locks around
 * fork(). The child would find one taken, and hang in malloc(). */
void
flame_helpers_before_fork (void)
{
  FLAME_KEEP_ERRNO ();

  for (FlameHelper id = 0; __asan_init != NULL && id < FLAME_N_HELPERS; id++)
    for (int i = 0;
         i < 10000 && flame_helper_is_running (id) && !FLAME_LOAD (helpers[id].has_begun); i++)
      usleep (100);
}

void
flame_helpers_after_fork (void)
{
  pthread_setspecific (main_thread_key, helpers);
  memset (helpers, 0, sizeof helpers);
  owner_pid = getpid ();
  should_stop = have_retired = FALSE;
  pthread_mutex_init (&lock, NULL);
}
