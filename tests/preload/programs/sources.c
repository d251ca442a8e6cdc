#include <fcntl.h>
#include <glib-unix.h>
#include <sys/wait.h>

#include "tests/preload/programs/subject.h"

static void
on_removed (gpointer tag)
{
  say ("removed %s", (char *) tag);
}

static gboolean
on_idle (gpointer tag)
{
  say ("idle %s, in %s", (char *) tag, g_source_get_name (g_main_current_source ()) ?: "no name");
  return G_SOURCE_REMOVE;
}

static gboolean
on_timeout_thrice (gpointer user_data)
{
  int *count = user_data;

  say ("timeout %d", ++*count);
  return *count < 3;
}

static void
play_idles (void)
{
  static char low[] = "low", high[] = "high", named[] = "named", a[] = "a", b[] = "b";
  int count = 0;

  g_idle_add_full (G_PRIORITY_LOW, on_idle, low, on_removed);
  g_idle_add_full (G_PRIORITY_HIGH, on_idle, high, on_removed);
  g_source_set_name_by_id (g_idle_add (on_idle, named), "save the document");
  g_idle_add_full (G_PRIORITY_DEFAULT, on_idle, a, on_removed);
  g_timeout_add_full (G_PRIORITY_DEFAULT, 0, on_idle, b, on_removed);

  say ("by data: %d", g_idle_remove_by_data (a));
  say ("by data, of another kind: %d", g_idle_remove_by_data (b));
  say ("by kind: %d", g_source_remove_by_funcs_user_data (&g_timeout_funcs, b));
  drain ();

  g_timeout_add (1, on_timeout_thrice, &count);
  while (count < 3)
    g_main_context_iteration (NULL, TRUE);
  say ("pending: %d", g_main_context_pending (NULL));
}

static gboolean
dispatch_without_callback (GSource *source, GSourceFunc callback, gpointer user_data)
{
  say ("dispatched");
  return G_SOURCE_REMOVE;
}

static gboolean
dispatch_as_idle (GSource *source, GSourceFunc callback, gpointer user_data)
{
  return g_idle_funcs.dispatch (source, callback, user_data);
}

static void
run_source (const GSourceFuncs *table, const char *name, gsize size)
{
  g_autoptr (GSource) source = g_source_new ((GSourceFuncs *) table, size);

  if (name != NULL)
    {
      g_source_set_name (source, name);
      g_source_set_callback (source, on_idle, (char *) name, NULL);
    }
  g_source_set_ready_time (source, 0);
  g_source_attach (source, NULL);
  say ("has its table: %d", source->source_funcs == table);
  drain ();
}

/* The kernel refuses to read() into a page that is not writable. */
static gboolean
is_writable (gconstpointer address)
{
  int fd = open ("/dev/zero", O_RDONLY);
  gboolean can_write = read (fd, (gpointer) address, 1) == 1;

  close (fd);
  return can_write;
}

static void
play_tables (void)
{
  static const GSourceFuncs constant = { .dispatch = dispatch_without_callback };
  static GSourceFuncs borrowing = { .dispatch = dispatch_as_idle };
  gsize idle_size = sizeof (GSource) + 2 * sizeof (gpointer);
  GSourceFuncs copy;

  run_source (&constant, NULL, sizeof (GSource));
  run_source (&constant, NULL, sizeof (GSource));
  say ("writable: %d", is_writable (&constant.finalize));

  copy = constant;
  run_source (&copy, NULL, sizeof (GSource));
  copy = g_idle_funcs;
  run_source (&copy, "copied", idle_size);
  run_source (&borrowing, "borrowed", idle_size);
}

static gboolean
on_readable (int fd, GIOCondition condition, gpointer n_left)
{
  say ("readable: %d", condition);
  --*(int *) n_left;
  return G_SOURCE_REMOVE;
}

static gboolean
on_signalled (gpointer n_left)
{
  say ("signalled");
  --*(int *) n_left;
  return G_SOURCE_REMOVE;
}

static void
on_child_exited (GPid pid, int status, gpointer n_left)
{
  say ("the child exited with %d", WEXITSTATUS (status));
  --*(int *) n_left;
}

static void
wait_for_one (int *n_left)
{
  for (*n_left = 1; *n_left > 0;)
    g_main_context_iteration (NULL, TRUE);
}

static void
play_unix (void)
{
  const char *command[] = { "/bin/sh", "-c", "exit 7", NULL };
  int n_left, fds[2];
  GPid pid;

  g_unix_open_pipe (fds, FD_CLOEXEC, NULL);
  say ("wrote %zd", write (fds[1], "x", 1));
  g_unix_fd_add (fds[0], G_IO_IN, on_readable, &n_left);
  wait_for_one (&n_left);

  g_unix_signal_add (SIGUSR1, on_signalled, &n_left);
  raise (SIGUSR1);
  wait_for_one (&n_left);

  g_spawn_async (NULL, (char **) command, NULL, G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, &pid, NULL);
  g_child_watch_add (pid, on_child_exited, &n_left);
  wait_for_one (&n_left);
}

static void
on_task_done (GObject *source, GAsyncResult *result, gpointer n_left)
{
  say ("%s gave %zd; data kept: %d", G_OBJECT_TYPE_NAME (source),
       g_task_propagate_int (G_TASK (result), NULL),
       g_async_result_get_user_data (result) == n_left);
  --*(int *) n_left;
}

static void
work (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  g_task_return_int (task, 42);
}

static void
play_tasks (void)
{
  g_autoptr (Subject) subject = subject_new ();
  int n_left;
  g_autoptr (GTask) task = g_task_new (subject, NULL, on_task_done, &n_left);
  g_autoptr (GTask) silent = g_task_new (subject, NULL, NULL, NULL);

  g_task_return_boolean (silent, TRUE);
  g_task_run_in_thread (task, work);
  wait_for_one (&n_left);
  drain ();
  say ("completed: %d %d", g_task_get_completed (task), g_task_get_completed (silent));
}

static void
on_request (gpointer count)
{
  ++*(int *) count;
}

static void
play_many_names (void)
{
  int count = 0;

  for (int i = 0; i < 10000; i++)
    {
      g_autofree char *name = g_strdup_printf ("request %d", i);

      g_source_set_name_by_id (g_idle_add_once (on_request, &count), name);
      drain ();
    }
  say ("dispatched %d times", count);
}

const Scenario source_scenarios[] = {
  { "idles", play_idles }, { "tables", play_tables },         { "unix", play_unix },
  { "tasks", play_tasks }, { "many-names", play_many_names }, { NULL },
};
