/* flame-profiler-viewer as a program. Its path is in FLAME_VIEWER. */

#include <gio/gio.h>
#include <glib/gstdio.h>

static int
wait_for_exit (GSubprocess *taken)
{
  g_autoptr (GSubprocess) process = taken;

  g_assert_true (g_subprocess_wait (process, NULL, NULL));
  g_assert_true (g_subprocess_get_if_exited (process));
  return g_subprocess_get_exit_status (process);
}

static void
test_opens_its_arguments_and_records_nothing (void)
{
  g_autofree char *directory = g_dir_make_tmp ("flame-viewer-XXXXXX", NULL);
  g_autofree char *path = g_build_filename (directory, "run:1", NULL);
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (0);
  GSubprocess *viewer;

  g_assert_true (g_file_set_contents (path, "main;work 500\n", -1, NULL));
  g_subprocess_launcher_set_cwd (launcher, directory);
  g_subprocess_launcher_setenv (launcher, "FLAME_PROFILER", "1", TRUE);
  g_subprocess_launcher_setenv (launcher, "FLAME_PROFILER_OUTPUT", "own.flame", TRUE);
  viewer = g_subprocess_launcher_spawn (launcher, NULL, g_getenv ("FLAME_VIEWER"), "run:1", "run:1",
                                        NULL);

  g_assert_cmpint (wait_for_exit (g_subprocess_new (
                       0, NULL, "xdotool", "search", "--sync", "--onlyvisible", "--name",
                       "run:1, compared with run:1", "windowfocus", "--sync", "keydown", "--window",
                       "0", "ctrl+q", "keyup", "--window", "0", "ctrl+q", NULL)),
                   ==, 0);
  g_assert_cmpint (wait_for_exit (viewer), ==, 0);

  g_assert_no_errno (g_unlink (path));
  g_assert_no_errno (g_rmdir (directory));
}

/* @script is for a shell, and names the viewer as "$FLAME_VIEWER". */
static void
assert_refused (const char *script, const char *reason)
{
  GSubprocess *shell =
      g_subprocess_new (G_SUBPROCESS_FLAGS_STDERR_PIPE, NULL, "sh", "-c", script, NULL);
  g_autofree char *messages = NULL;

  g_assert_true (g_subprocess_communicate_utf8 (shell, NULL, NULL, NULL, &messages, NULL));
  if (strstr (messages, reason) == NULL)
    g_assert_cmpstr (messages, ==, reason);
  g_assert_cmpint (wait_for_exit (shell), ==, 2);
}

static void
test_refuses_bad_arguments (void)
{
  assert_refused ("\"$FLAME_VIEWER\" a b c", "Too many files");
  assert_refused ("\"$FLAME_VIEWER\" --attach 12 a", "not both");
  assert_refused ("\"$FLAME_VIEWER\" --attach editor", "is not a process id");
  assert_refused ("\"$FLAME_VIEWER\" --attach 0", "is not a process id");
  assert_refused ("\"$FLAME_VIEWER\" --attach $$; exit", "The profiler is off");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/viewer/opens-its-arguments", test_opens_its_arguments_and_records_nothing);
  g_test_add_func ("/viewer/refuses-bad-arguments", test_refuses_bad_arguments);

  return g_test_run ();
}
