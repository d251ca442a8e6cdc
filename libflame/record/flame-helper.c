#include "libflame/record/flame-helper.h"

#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

/* ThreadSanitizer takes equal numbers in two tables for one descriptor, and reports races. */
extern void __tsan_init (void) __attribute__ ((weak, visibility ("default")));

static struct
{
  pthread_mutex_t lock;
  pthread_t threads[FLAME_N_HELPERS];
  gboolean is_running[FLAME_N_HELPERS];
  gboolean are_stopped;
} helpers = { PTHREAD_MUTEX_INITIALIZER };

void
flame_helper_start (FlameHelper helper, GThreadFunc func, gpointer data)
{
  sigset_t all, before;

  pthread_mutex_lock (&helpers.lock);
  if (!helpers.is_running[helper] && !helpers.are_stopped)
    {
      sigfillset (&all);
      pthread_sigmask (SIG_SETMASK, &all, &before);
      helpers.is_running[helper] = pthread_create (&helpers.threads[helper], NULL, func, data) == 0;
      pthread_sigmask (SIG_SETMASK, &before, NULL);
    }
  pthread_mutex_unlock (&helpers.lock);
}

gboolean
flame_helper_isolate (const char *name)
{
  flame_helper_allow_stop (FALSE);
  prctl (PR_SET_NAME, name);
  return __tsan_init == NULL && close_range (0, G_MAXUINT, CLOSE_RANGE_UNSHARE) == 0;
}

void
flame_helper_allow_stop (gboolean allow)
{
  pthread_setcancelstate (allow ? PTHREAD_CANCEL_ENABLE : PTHREAD_CANCEL_DISABLE, NULL);
}

void
flame_helpers_stop (void)
{
  pthread_mutex_lock (&helpers.lock);
  for (int i = 0; i < FLAME_N_HELPERS && !helpers.are_stopped; i++)
    if (helpers.is_running[i])
      {
        pthread_cancel (helpers.threads[i]);
        pthread_join (helpers.threads[i], NULL);
      }
  helpers.are_stopped = TRUE;
  pthread_mutex_unlock (&helpers.lock);
}

void
flame_helpers_after_fork (void)
{
  memset (&helpers, 0, sizeof helpers);
  pthread_mutex_init (&helpers.lock, NULL);
}
