/* A thread that sleeps on the process's CPU clock. It cannot be the watcher, since only a signal
 * could end that sleep early. While it sleeps so, the kernel updates that clock for the program
 * only once a tick, which is why the alarm is set only while the program is idle. */

#include "libflame/record/loop/flame-alarm.h"

#include <semaphore.h>
#include <unistd.h>

#include "libflame/base/flame-units.h"
#include "libflame/capture/flame-clock.h"
#include "libflame/record/flame-helper.h"

/* More than the watcher takes to park. */
#define DELAY_NS (500 * FLAME_NS_PER_US)

static struct
{
  sem_t wake;
  gboolean is_set;
  void (*notify) (void);
} the_alarm;

static gpointer
run (gpointer data)
{
  flame_helper_isolate ("flame-alarm");

  while (TEMP_FAILURE_RETRY (sem_wait (&the_alarm.wake)) == 0 && !flame_helper_should_stop ())
    {
      clock_nanosleep (CLOCK_PROCESS_CPUTIME_ID, 0, &(struct timespec){ .tv_nsec = DELAY_NS },
                       NULL);
      g_atomic_int_set (&the_alarm.is_set, FALSE);
      the_alarm.notify ();
    }

  g_atomic_int_set (&the_alarm.is_set, FALSE);
  return NULL;
}

void
flame_alarm_set (void)
{
  if (flame_helper_is_running (FLAME_HELPER_ALARM) &&
      g_atomic_int_compare_and_exchange (&the_alarm.is_set, FALSE, TRUE))
    sem_post (&the_alarm.wake);
}

/* The only way to end its sleep is to compute. The watcher has stopped, and will not set it again.
 */
static void
interrupt (gpointer data)
{
  sem_post (&the_alarm.wake);
  while (g_atomic_int_get (&the_alarm.is_set))
    ;
}

void
flame_alarm_start (void)
{
  flame_helper_start (FLAME_HELPER_ALARM, run, interrupt, NULL);
}

void
flame_alarm_init (void (*notify) (void))
{
  the_alarm.notify = notify;
  sem_init (&the_alarm.wake, 0, 0);
  the_alarm.is_set = FALSE;
}
