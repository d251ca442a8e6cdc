#include <signal.h>
#include <sys/wait.h>

#include "tests/record/subject.h"

static void
wait_for (GPid pid)
{
  int status;

  g_assert_cmpint (waitpid (pid, &status, 0), ==, pid);
}

static GPid
fork_to (void (*func) (void))
{
  GPid pid = fork ();

  if (pid == 0)
    {
      func ();
      _exit (0);
    }
  return pid;
}

static void
be_grandchild (void)
{
  work ("grandchild", 2);
}

static void
be_child (void)
{
  work ("child", 2);
  wait_for (fork_to (be_grandchild));
}

static void
play_spawned (void)
{
  work ("spawned", 2);
}

static void
play_family (void)
{
  g_autofree char *program = g_file_read_link ("/proc/self/exe", NULL);
  const char *command[] = { "/bin/sh", "-c", "\"$0\" spawned; true", program, NULL };
  FLAME_SCOPE ("parent");

  work ("first", 2);
  wait_for (fork_to (be_child));
  g_assert_true (
      g_spawn_sync (NULL, (char **) command, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL));
  work ("last", 2);
}

static int to_worker[2], from_worker[2];

static void
obey (void)
{
  char name[2] = "";

  close (to_worker[1]);
  while (read (to_worker[0], name, 1) == 1)
    {
      if (g_ascii_isupper (name[0]))
        flame_scope_begin (name);
      work (g_ascii_isupper (name[0]) ? "inside" : name, 2);
      g_assert_cmpint (write (from_worker[1], name, 1), ==, 1);
    }
}

/* A capital letter is left open. */
static void
order (char name)
{
  g_assert_cmpint (write (to_worker[1], &name, 1), ==, 1);
  g_assert_cmpint (read (from_worker[0], &name, 1), ==, 1);
}

static GPid
start_worker (void)
{
  g_assert_cmpint (pipe (to_worker) | pipe (from_worker), ==, 0);
  return fork_to (obey);
}

static void
apply (void (*request) (void))
{
  request ();
  flame_apply_requests ();
}

static void
save (const char *path)
{
  g_autoptr (FlameProfile) profile = flame_collect ();

  g_assert_true (flame_profile_save (profile, path, NULL));
}

static void
play_remote_control (void)
{
  start_worker ();
  order ('a');
  apply (flame_request_start);
  order ('b');
  save ("started.flame");
  apply (flame_request_clear);
  order ('c');
  order ('D');
  apply (flame_request_stop);
  save ("stopped.flame");
  order ('e');
  save ("later.flame");
}

static void
play_troubled_worker (void)
{
  FLAME_SCOPE ("parent");
  GPid pid = start_worker ();

  order ('a');
  order ('B');
  dprintf (STDOUT_FILENO, "%d\n", pid);
  await_line ();
  work ("afterwards", 2);
  save ("live.flame");
  kill (pid, SIGKILL);
}

static gboolean is_over;

static gpointer
add_names (gpointer data)
{
  for (guint i = 0; !g_atomic_int_get (&is_over); i++)
    {
      char name[32];

      g_snprintf (name, sizeof name, "busy %u", i % 5000);
      flame_scope_end (flame_scope_begin (name));
    }
  return NULL;
}

static void
play_fork_storm (void)
{
  GThread *threads[] = { g_thread_new ("one", add_names, NULL),
                         g_thread_new ("two", add_names, NULL) };

  for (int i = 0; i < 40; i++)
    wait_for (fork_to (be_grandchild));

  g_atomic_int_set (&is_over, TRUE);
  for (guint i = 0; i < G_N_ELEMENTS (threads); i++)
    g_thread_join (threads[i]);
}

static void
play_orphan (void)
{
  work ("parent", 2);
  if (fork () != 0)
    return;

  await_line ();
  for (int i = 0; i < 2; i++)
    {
      work ("orphan", 2);
      g_object_unref (flame_collect ());
      apply (flame_request_start);
    }
  announce ();
}

static void
drain_wake_ups (void)
{
  g_main_context_iteration (NULL, FALSE);
}

/* The parent's loop would sleep for ever if the child took its wake-up. */
static void
play_wake_up (void)
{
  work ("before", 0);
  g_main_context_wakeup (NULL);
  wait_for (fork_to (drain_wake_ups));
  alarm (20);
  g_main_context_iteration (NULL, TRUE);
}

const Scene worker_scenes[] = {
  { "wake-up", play_wake_up },
  { "family", play_family },
  { "spawned", play_spawned },
  { "remote-control", play_remote_control },
  { "troubled-worker", play_troubled_worker },
  { "fork-storm", play_fork_storm },
  { "orphan", play_orphan },
  { NULL },
};
