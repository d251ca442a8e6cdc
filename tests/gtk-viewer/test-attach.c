/* A panel that is attached to another program: this one again, which obeys letters on its input. */

#include <glib-unix.h>
#include <glib/gstdio.h>

#include "gtk-viewer/panel/flame-panel-files.h"
#include "tests/gtk-viewer/panel-fixture.h"

static gboolean
obey (int fd, GIOCondition condition, gpointer user_data)
{
  char letter = 'q';

  g_assert_no_errno (read (fd, &letter, 1));
  if (letter == 'h')
    {
      FLAME_SCOPE ("hang");

      g_assert_no_errno (read (fd, &letter, 1));
    }

  run_scope (letter == 'q' ? "last words" : "work");
  if (letter == 's')
    flame_request_start ();
  if (letter == 'q')
    exit (EXIT_SUCCESS);
  return G_SOURCE_CONTINUE;
}

G_GNUC_NORETURN static void
run_subject (void)
{
  flame_is_enabled ();
  g_unix_fd_add (STDIN_FILENO, G_IO_IN | G_IO_HUP, obey, NULL);
  g_print ("\n");
  for (;;)
    g_main_context_iteration (NULL, TRUE);
}

static GSubprocess *
start_subject (const char *mode)
{
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE);
  g_autofree char *program = g_file_read_link ("/proc/self/exe", NULL);
  GSubprocess *subject;

  g_subprocess_launcher_setenv (launcher, "FLAME_PROFILER", mode, TRUE);
  subject = g_subprocess_launcher_spawn (launcher, NULL, program, "--subject", NULL);
  g_assert_cmpint (g_input_stream_skip (g_subprocess_get_stdout_pipe (subject), 1, NULL, NULL), ==,
                   1);
  return subject;
}

static GPid
get_pid (GSubprocess *subject)
{
  return (GPid) g_ascii_strtoll (g_subprocess_get_identifier (subject), NULL, 10);
}

static void
tell (GSubprocess *subject, char letter)
{
  g_assert_cmpint (
      g_output_stream_write (g_subprocess_get_stdin_pipe (subject), &letter, 1, NULL, NULL), ==, 1);
}

static void
end (GSubprocess *subject)
{
  tell (subject, 'q');
  g_assert_true (g_subprocess_wait_check (subject, NULL, NULL));
}

static char *
attach (Fixture *f, GPid pid)
{
  g_autoptr (FlameProgram) program = flame_program_find (pid, NULL);

  g_assert_cmpstr (program->name, ==, "test-attach");
  g_assert_true (flame_panel_attach (f->panel, program));
  return g_strdup (program->directory);
}

/* The panel lets go of one program as it turns to the next. */
static void
detach (Fixture *f)
{
  g_autoptr (GSubprocess) other = start_subject ("1");

  g_free (attach (f, get_pid (other)));
  end (other);
}

static const FlameRow *
find_scope (Fixture *f, const char *name)
{
  FlameDigest *digest = flame_document_get_digest (f->panel->document);

  return digest != NULL ? flame_table_find (digest->table, name) : NULL;
}

static gint64
get_total (Fixture *f, const char *name)
{
  return find_scope (f, name) != NULL ? find_scope (f, name)->total_ns : 0;
}

static void
test_records_a_hang_stops_and_clears (Fixture *f, gconstpointer data)
{
  g_autoptr (GSubprocess) subject = start_subject ("1");
  gint64 seen_ns;

  g_free (attach (f, get_pid (subject)));
  WAIT_FOR (find_text (f, "Not Recording Yet"));
  activate (f, "flame.record");
  tell (subject, 'h');

  WAIT_FOR ((seen_ns = get_total (f, "hang")) > 0);
  WAIT_FOR (get_total (f, "hang") > seen_ns);
  WAIT_FOR (settle (f)->profile->info.sample_rate == FLAME_DEFAULT_SAMPLE_RATE);

  activate (f, "flame.record");
  WAIT_FOR (find_text (f, "Stopped · "));
  g_assert_nonnull (find_scope (f, "hang"));

  activate (f, "flame.clear");
  WAIT_FOR (find_scope (f, "hang") == NULL);
  end (subject);
}

/* The program starts the recording itself, and the panel has to notice. */
static GSubprocess *
attach_and_let_it_start (Fixture *f)
{
  GSubprocess *subject = start_subject ("1");

  g_free (attach (f, get_pid (subject)));
  WAIT_FOR (find_text (f, "Not Recording Yet"));
  tell (subject, 's');
  WAIT_FOR (flame_live_is_recording (f->panel->live));
  return subject;
}

static void
test_tells_of_a_hang_that_outlasts_a_clear (Fixture *f, gconstpointer data)
{
  g_autoptr (GSubprocess) subject = attach_and_let_it_start (f);

  tell (subject, 'h');
  WAIT_FOR (find_scope (f, "hang"));

  activate (f, "flame.clear");
  WAIT_FOR (find_scope (f, "hang") == NULL);
  g_usleep (100 * 1000);
  tell (subject, 'w');
  WAIT_FOR (find_text (f, "began during a stall"));
  end (subject);
}

static void
test_follows_the_programs_own_start (Fixture *f, gconstpointer data)
{
  g_autoptr (GSubprocess) subject = attach_and_let_it_start (f);

  end (subject);
}

static void
test_keeps_all_of_a_program_that_ends (Fixture *f, gconstpointer data)
{
  g_autoptr (GSubprocess) subject = start_subject ("record");
  g_autofree char *directory = attach (f, get_pid (subject));
  g_autofree char *path = NULL;
  g_autoptr (FlameProfile) profile = NULL;
  g_autoptr (FlameTable) table = NULL;

  end (subject);
  WAIT_FOR (find_text (f, "The program has ended") && find_scope (f, "last words"));
  g_assert_false (g_action_group_get_action_enabled (f->panel->flame_actions, "record"));
  g_assert_false (g_action_group_get_action_enabled (f->panel->flame_actions, "clear"));

  path = export_to (f, "ended.flame");
  WAIT_FOR (f->n_exports == 1);
  profile = flame_profile_load (path, NULL);
  table = flame_table_new (profile, NULL);
  g_assert_nonnull (flame_table_find (table, "last words"));

  detach (f);
  WAIT_FOR (!g_file_test (directory, G_FILE_TEST_EXISTS));
}

static void
test_offers_and_leaves_what_a_crash_left (Fixture *f, gconstpointer data)
{
  g_autoptr (GSubprocess) subject = start_subject ("record");
  GPid pid = get_pid (subject);
  g_autofree char *directory = attach (f, pid);
  g_autoptr (GPtrArray) programs = NULL;
  const FlameProgram *newest;

  tell (subject, 'h');
  WAIT_FOR (find_scope (f, "hang"));
  g_subprocess_force_exit (subject);
  g_assert_true (g_subprocess_wait (subject, NULL, NULL));
  WAIT_FOR (find_text (f, "The program has ended"));

  programs = flame_programs_list ();
  newest = programs->pdata[0];
  g_assert_cmpint (newest->pid, ==, pid);
  g_assert_false (newest->is_running);

  detach (f);
  g_free (attach (f, pid));
  WAIT_FOR (find_scope (f, "hang"));
  remove_directory (directory);
}

static void
test_tells_why_it_cannot (void)
{
  g_autoptr (GSubprocess) subject = start_subject ("");
  GPid pid = get_pid (subject);
  g_autoptr (GError) off = NULL;
  g_autoptr (GError) gone = NULL;

  g_assert_null (flame_program_find (pid, &off));
  g_assert_nonnull (strstr (off->message, "The profiler is off"));

  end (subject);
  g_assert_null (flame_program_find (pid, &gone));
  g_assert_nonnull (strstr (gone->message, "There is no process"));
}

int
main (int argc, char **argv)
{
  g_autofree char *runtime = NULL;
  int status;

  if (argc == 2 && g_str_equal (argv[1], "--subject"))
    run_subject ();

  runtime = g_mkdtemp (g_strdup ("/dev/shm/flame-attach-XXXXXX"));
  g_setenv ("XDG_RUNTIME_DIR", runtime, TRUE);
  fixture_init_tests (&argc, &argv);

  fixture_add_test ("/attach/records-a-hang", test_records_a_hang_stops_and_clears);
  fixture_add_test ("/attach/tells-of-a-hang-that-outlasts-a-clear",
                    test_tells_of_a_hang_that_outlasts_a_clear);
  fixture_add_test ("/attach/follows-the-program", test_follows_the_programs_own_start);
  fixture_add_test ("/attach/keeps-what-ends", test_keeps_all_of_a_program_that_ends);
  fixture_add_test ("/attach/leaves-a-crash", test_offers_and_leaves_what_a_crash_left);
  g_test_add_func ("/attach/tells-why-it-cannot", test_tells_why_it_cannot);

  status = g_test_run ();
  WAIT_FOR (g_rmdir (runtime) == 0);
  return status;
}
