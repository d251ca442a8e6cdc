/* Loops of the program's own making, and descriptors that it closes. */

#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/stat.h>

#include "tests/host/programs/scenes.h"

static gboolean is_done;

static void
wait_with_poll (GPollFD *fds, int n_fds, int timeout_ms)
{
  g_assert_no_errno (poll ((struct pollfd *) fds, n_fds, timeout_ms));
}

static void
wait_with_epoll (GPollFD *fds, int n_fds, int timeout_ms)
{
  int epoll = epoll_create1 (EPOLL_CLOEXEC);
  struct epoll_event event;
  int n_ready;

  for (int i = 0; i < n_fds; i++)
    g_assert_no_errno (epoll_ctl (epoll, EPOLL_CTL_ADD, fds[i].fd,
                                  &(struct epoll_event){ fds[i].events, { .ptr = &fds[i] } }));

  g_assert_no_errno (n_ready = epoll_wait (epoll, &event, 1, timeout_ms));
  if (n_ready > 0)
    ((GPollFD *) event.data.ptr)->revents = event.events;
  close (epoll);
}

static void
work_and_end (gpointer data)
{
  long_work ();
  is_done = TRUE;
}

SCENE (foreign_loop)
{
  GMainContext *context = g_main_context_default ();

  g_timeout_add_once (LONG_MS, work_and_end, NULL);
  g_assert_true (g_main_context_acquire (context));

  while (!is_done)
    {
      int priority, timeout_ms;
      GPollFD fd;

      g_main_context_prepare (context, &priority);
      g_assert_cmpint (g_main_context_query (context, priority, &timeout_ms, &fd, 1), ==, 1);
      (g_str_equal (argument, "epoll") ? wait_with_epoll : wait_with_poll) (&fd, 1, timeout_ms);
      if (g_main_context_check (context, priority, &fd, 1))
        g_main_context_dispatch (context);
    }
}

/* A game's loop: it lets GLib run now and then, and sleeps by itself. */
SCENE (occasional_iterations)
{
  for (int i = 0; i < 2; i++)
    {
      g_main_context_iteration (NULL, FALSE);
      g_usleep (500 * G_TIME_SPAN_MILLISECOND);
    }
  g_main_context_iteration (NULL, FALSE);
}

static void
check_poll_function (void)
{
  g_assert_true (g_main_context_get_poll_func (NULL) == g_poll);
}

/* Only with its own poll function does GLib wait for less than a millisecond. */
SCENE (poll_function) { call_in_loop (check_poll_function); }

static void
end (gpointer data)
{
  is_done = TRUE;
}

static void
add_idle (void)
{
  g_idle_add_once (end, NULL);
}

static void
get_woken (gpointer data)
{
  call_on_worker (add_idle);
}

/* A private loop comes first, as in a synchronous call of GIO's. */
SCENE (closed_descriptors)
{
  GMainContext *private_context = g_main_context_new ();
  int files[20];

  g_main_context_iteration (private_context, FALSE);
  g_main_context_unref (private_context);

  closefrom (3);
  for (guint i = 0; i < G_N_ELEMENTS (files); i++)
    {
      files[i] = open (".", O_TMPFILE | O_RDWR, 0600);
      g_assert_cmpint (files[i], ==, 3 + i);
    }

  g_idle_add_once (get_woken, NULL);
  iterate_until (&is_done);
  call_in_loop (long_work);

  for (guint i = 0; i < G_N_ELEMENTS (files); i++)
    g_assert_cmpint (lseek (files[i], 0, SEEK_END), ==, 0);
}
