/* Loops other than GLib's, for bench-automatic.py. For each line of input it does one batch of
 * turns of the kind that the line names, and prints the CPU time that one took, in nanoseconds. */

#include <stdio.h>
#include <sys/epoll.h>
#include <time.h>

#include "libflame/flame.h"

#define N_TURNS 20000

static gint64
get_cpu_ns (void)
{
  struct timespec now;

  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * G_GINT64_CONSTANT (1000000000) + now.tv_nsec;
}

int
main (void)
{
  int fd = epoll_create1 (0);
  struct epoll_event event;
  char line[32];

  while (fgets (line, sizeof line, stdin) != NULL)
    {
      gboolean tells = strcmp (line, "told\n") == 0;
      gint64 start_ns = get_cpu_ns ();

      for (int i = 0; i < N_TURNS; i++)
        {
          if (tells)
            flame_loop_sleep ();
          epoll_wait (fd, &event, 1, 0);
          if (tells)
            flame_loop_wake ();
        }

      printf ("%f\n", (double) (get_cpu_ns () - start_ns) / N_TURNS);
      fflush (stdout);
    }
  return EXIT_SUCCESS;
}
