/* Starts and stops the profiler's own threads. */

#include "libflame/record/flame-helper.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

/* ThreadSanitizer takes equal numbers in two tables for one descriptor, and reports races. */
extern void __tsan_init (void) __attribute__ ((weak, visibility ("default")));

typedef struct
{
  GThreadFunc func; /* NULL unless it has been started */
  GDestroyNotify interrupt;
  gpointer data;
  pthread_t thread;
  sem_t may_end;
} Helper;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Helper helpers[FLAME_N_HELPERS];
static gboolean should_stop;
static pthread_key_t main_thread_key;
static __thread gboolean is_helper;

/* A helper that is done waits until it is joined, or ThreadSanitizer would report a leak. */
static gpointer
run (gpointer data)
{
  Helper *helper = data;

  is_helper = TRUE;
  helper->func (helper->data);
  TEMP_FAILURE_RETRY (sem_wait (&helper->may_end));
  return NULL;
}

void
flame_helper_start (FlameHelper id, GThreadFunc func, GDestroyNotify interrupt, gpointer data)
{
  Helper *helper = &helpers[id];
  sigset_t all, before;

  pthread_mutex_lock (&lock);
  if (helper->func == NULL && !flame_helper_should_stop ())
    {
      *helper = (Helper){ func, interrupt, data };
      sem_init (&helper->may_end, 0, 0);
      sigfillset (&all);
      pthread_sigmask (SIG_SETMASK, &all, &before);
      if (pthread_create (&helper->thread, NULL, run, helper) != 0)
        helper->func = NULL;
      pthread_sigmask (SIG_SETMASK, &before, NULL);
    }
  pthread_mutex_unlock (&lock);
}

gboolean
flame_helper_is_this_thread (void)
{
  return is_helper;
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

void
flame_helpers_stop (void)
{
  pthread_mutex_lock (&lock);
  g_atomic_int_set (&should_stop, TRUE);
  for (Helper *helper = helpers; helper < helpers + FLAME_N_HELPERS; helper++)
    if (helper->func != NULL)
      {
        helper->interrupt (helper->data);
        sem_post (&helper->may_end);
        pthread_join (helper->thread, NULL);
        helper->func = NULL;
      }
  pthread_mutex_unlock (&lock);
}

/* After pthread_exit() in main(), the process lives until its last thread ends. That must not be
 * one of ours: they never end by themselves, and lack the descriptors for flushing its output. */
static void
main_thread_ended (gpointer data)
{
  flame_helpers_stop ();
}

void
flame_helpers_init (void)
{
  pthread_key_create (&main_thread_key, main_thread_ended);
  if (gettid () == getpid ())
    pthread_setspecific (main_thread_key, helpers);
}

void
flame_helpers_after_fork (void)
{
  pthread_setspecific (main_thread_key, helpers);
  memset (helpers, 0, sizeof helpers);
  should_stop = FALSE;
  pthread_mutex_init (&lock, NULL);
}
