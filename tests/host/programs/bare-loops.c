/* Loops, and programs that only look like one, with no GLib. The first argument names the scene. */

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define LONG_MS 120
#define APART __attribute__ ((noinline)) static

static int silent[2]; /* nothing is ever written to it */
static volatile int sink;
static int is_slow_machine;

/* Not clock(), which also counts the profiler's threads, and so can run faster than real time. */
static long long
read_cpu_ns (void)
{
  struct timespec now;

  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1000000000LL + now.tv_nsec;
}

APART void
long_work (void)
{
  for (long long end = read_cpu_ns () + LONG_MS * 1000000LL; read_cpu_ns () < end;)
    for (int i = 0; i < 50000; i++)
      sink = i;
}

APART void
wait_for (int fd, int timeout_ms)
{
  sink = poll (&(struct pollfd){ fd, POLLIN }, 1, timeout_ms);
}

/* It waits through the same function as a loop does, in several tries. */
APART void
ask_server (int n_tries)
{
  int server[2];

  sink = pipe (server);
  for (int i = 0; i < n_tries; i++)
    wait_for (server[0], LONG_MS / 3);
  sink = close (server[0]) + close (server[1]);
}

APART void
wait_with (const char *how)
{
  static int epoll_fd;
  struct epoll_event event;
  fd_set set = { 0 };

  FD_SET (silent[0], &set);
  if (strcmp (how, "poll") == 0)
    wait_for (silent[0], 10);
  else if (strcmp (how, "select") == 0)
    sink = select (silent[0] + 1, &set, NULL, NULL, &(struct timeval){ .tv_usec = 10000 });
  else
    sink = epoll_wait (epoll_fd = epoll_fd ?: epoll_create1 (0), &event, 1, 10);
  sink = 0;
}

/* A first turn cannot be told from the start-up, if another wait came before it. */
APART void
run_loop (const char *how, int slow_turn, int n_tries)
{
  for (volatile int turn = 0; turn < 8; turn++)
    {
      wait_with (how);
      if (turn == slow_turn)
        long_work ();
      if (turn == 4 && n_tries > 3)
        sink = puts ("hanging") + fflush (stdout);
      if (turn == 4)
        ask_server (n_tries);
    }
}

/* The profiler calls this as it sets its storage up, which on a busy machine can take long. */
int
ftruncate (int fd, off_t length)
{
  if (is_slow_machine)
    usleep (50000);
  return (int) syscall (SYS_ftruncate, fd, (long) length);
}

APART void
shake_hands (void)
{
  int server[2];

  sink = pipe (server) + (int) write (server[1], "", 1);
  wait_for (server[0], 1000);
  sink = 0;
}

int
main (int argc, char **argv)
{
  const char *scene = argv[1];

  sink = pipe (silent);
  is_slow_machine = strcmp (argv[argc - 1], "slowly") == 0;
  if (strcmp (scene, "loop") == 0 || strcmp (scene, "hang") == 0)
    {
      int shakes_hands = strcmp (argv[2], "poll") != 0;

      if (shakes_hands)
        shake_hands ();
      long_work ();
      run_loop (argv[2], shakes_hands, strcmp (scene, "hang") == 0 ? 100000 : 3);
      long_work ();
    }
  else if (strcmp (scene, "forks") == 0)
    {
      if (fork () == 0)
        long_work ();
      wait (NULL);
      _exit (0);
    }

  for (volatile int i = 0; i < 3; i++)
    {
      if (strcmp (scene, "sleeps") == 0)
        poll (NULL, 0, 10);
      else if (strcmp (scene, "glances") == 0)
        wait_for (silent[0], 0);
      else if (strcmp (scene, "requests") == 0)
        ask_server (2);
      else if (strcmp (scene, "once") != 0)
        break;
      else if (i == 0)
        wait_for (silent[0], 30);
      long_work ();
    }

  puts ("done");
  return 0;
}
