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
  sem_t has_ended;
} Helper;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Helper helpers[FLAME_N_HELPERS];
static gboolean should_stop;

static gpointer
run (gpointer data)
{
  Helper *helper = data;

  helper->func (helper->data);
  sem_post (&helper->has_ended);
  return NULL;
}

void
flame_helper_start (FlameHelper id, GThreadFunc func, GDestroyNotify interrupt, gpointer data)
{
  Helper *helper = &helpers[id];
  sigset_t all, before;
  pthread_t thread;

  pthread_mutex_lock (&lock);
  if (helper->func == NULL && !flame_helper_should_stop ())
    {
      *helper = (Helper){ func, interrupt, data };
      sem_init (&helper->has_ended, 0, 0);
      sigfillset (&all);
      pthread_sigmask (SIG_SETMASK, &all, &before);
      if (pthread_create (&thread, NULL, run, helper) == 0)
        pthread_detach (thread);
      else
        helper->func = NULL;
      pthread_sigmask (SIG_SETMASK, &before, NULL);
    }
  pthread_mutex_unlock (&lock);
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
        TEMP_FAILURE_RETRY (sem_wait (&helper->has_ended));
        helper->func = NULL;
      }
  pthread_mutex_unlock (&lock);
}

void
flame_helpers_after_fork (void)
{
  memset (helpers, 0, sizeof helpers);
  should_stop = FALSE;
  pthread_mutex_init (&lock, NULL);
}
