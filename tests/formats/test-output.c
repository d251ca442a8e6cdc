#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "libflame/formats/io/flame-output.h"
#include "tests/formats/files.h"

#define NOBODY 65534

static void
assert_holds (const char *path, const char *expected)
{
  g_autofree char *contents = get_file (path, NULL);

  g_assert_cmpstr (contents, ==, expected);
}

static guint
count_files (void)
{
  g_autoptr (GDir) folder = g_dir_open (scratch ("."), 0, NULL);
  guint n_files = 0;

  while (g_dir_read_name (folder) != NULL)
    n_files++;
  return n_files;
}

static gboolean
write_text (const char *path, const char *text, GError **error)
{
  g_autoptr (FlameOutput) output = flame_output_open (path, NULL, error);

  if (output == NULL)
    return FALSE;

  flame_output_text (output, text);
  return flame_output_finish (output, error);
}

static void
assert_write_fails (const char *path, int cause)
{
  g_autofree char *message = g_strdup_printf ("Cannot write “%s”: %s", path, g_strerror (cause));
  g_autoptr (GError) error = NULL;

  g_assert_false (write_text (path, "more than a few bytes", &error));
  g_assert_error (error, FLAME_ERROR, FLAME_ERROR_IO);
  g_assert_cmpstr (error->message, ==, message);
}

static void
test_appears_only_when_whole (void)
{
  const char *path = put_file ("out", "old", -1);
  g_autofree char *text = g_strnfill (200000, 'x');
  g_autoptr (FlameOutput) output = flame_output_open (path, NULL, NULL);

  flame_output_text (output, text);
  assert_holds (path, "old");
  g_assert_true (flame_output_finish (output, NULL));
  assert_holds (path, text);
  g_assert_cmpuint (count_files (), ==, 1);
}

static void
test_abandoning_leaves_nothing (void)
{
  FlameOutput *output = flame_output_open (scratch ("out"), NULL, NULL);

  flame_output_text (output, "half");
  flame_output_free (output);
  g_assert_cmpuint (count_files (), ==, 0);
}

static void
test_keeps_mode_and_links (void)
{
  const char *path = put_file ("real", "old", -1);
  struct stat status;

  g_assert_no_errno (chmod (path, 0640));
  g_assert_no_errno (symlink ("real", scratch ("link")));
  g_assert_no_errno (symlink (scratch ("link"), scratch ("link-to-link")));
  g_assert_no_errno (symlink ("new", scratch ("dangling")));

  g_assert_true (write_text (scratch ("link-to-link"), "through", NULL));
  assert_holds (path, "through");
  g_assert_no_errno (stat (path, &status));
  g_assert_cmpuint (status.st_mode & ACCESSPERMS, ==, 0640);

  g_assert_true (write_text (scratch ("dangling"), "made", NULL));
  assert_holds (scratch ("new"), "made");
}

static void
test_takes_the_longest_name (void)
{
  g_autofree char *name = g_strnfill (NAME_MAX, 'n');

  g_assert_true (write_text (scratch (name), "text", NULL));
  assert_holds (scratch (name), "text");
}

static void
test_writes_into_a_fifo (void)
{
  char text[8] = "";
  int fd;

  g_assert_no_errno (mkfifo (scratch ("fifo"), 0600));
  fd = open (scratch ("fifo"), O_RDONLY | O_NONBLOCK);
  g_assert_true (write_text (scratch ("fifo"), "text", NULL));
  g_assert_cmpint (read (fd, text, sizeof text - 1), ==, 4);
  g_assert_cmpstr (text, ==, "text");
  close (fd);
}

static void
test_adds_to_an_open_descriptor (void)
{
  const char *path = put_file ("log", "before ", -1);
  int fd = open (path, O_WRONLY | O_APPEND);
  g_autofree char *link = g_strdup_printf ("/dev/fd/%d", fd);

  g_assert_true (write_text (link, "after", NULL));
  assert_holds (path, "before after");
  close (fd);
}

static void
test_names_the_cause (void)
{
  g_assert_no_errno (symlink ("loop", scratch ("loop")));

  assert_write_fails (scratch ("missing/out"), ENOENT);
  assert_write_fails (scratch ("."), EISDIR);
  assert_write_fails (scratch ("loop"), ELOOP);
  assert_write_fails ("", ENOENT);
  assert_write_fails ("/dev/full", ENOSPC);
}

static void
test_notices_a_vanished_folder (void)
{
  g_autoptr (FlameOutput) output = NULL;
  g_autoptr (GError) error = NULL;

  g_assert_no_errno (mkdir (scratch ("folder"), 0700));
  output = flame_output_open (scratch ("folder/out"), NULL, NULL);
  g_assert_no_errno (rename (scratch ("folder"), scratch ("elsewhere")));

  g_assert_false (flame_output_finish (output, &error));
  assert_matches (error->message, "Cannot write “*/folder/out”: No such file or directory");
}

static void
test_heeds_read_only (void)
{
  g_autofree char *before = g_get_current_dir ();
  gboolean is_root = geteuid () == 0;

  put_file ("locked", "old", -1);
  g_assert_no_errno (chdir (scratch (".")));
  g_assert_no_errno (mkdir ("closed", 0555));
  g_assert_no_errno (chmod ("locked", 0444));
  g_assert_no_errno (chmod (".", 0777));

  if (is_root && seteuid (NOBODY) < 0)
    g_test_skip ("nothing is read-only to root");
  else
    {
      assert_write_fails ("locked", EACCES);
      assert_write_fails ("closed/out", EACCES);
      assert_holds ("locked", "old");
    }

  g_assert_true (!is_root || seteuid (0) == 0);
  g_assert_no_errno (chdir (before));
}

static void
test_survives_a_file_size_limit (void)
{
  const char *path = put_file ("out", "old", -1);
  struct rlimit before;

  signal (SIGXFSZ, SIG_DFL);
  g_assert_no_errno (getrlimit (RLIMIT_FSIZE, &before));
  g_assert_no_errno (setrlimit (RLIMIT_FSIZE, &(struct rlimit){ 5, before.rlim_max }));
  assert_write_fails (path, EFBIG);
  g_assert_no_errno (setrlimit (RLIMIT_FSIZE, &before));

  assert_holds (path, "old");
  g_assert_cmpuint (count_files (), ==, 1);
}

static void
test_survives_a_closed_pipe (void)
{
  g_autoptr (FlameOutput) output = NULL;
  g_autoptr (GError) error = NULL;
  int fd;

  signal (SIGPIPE, SIG_DFL);
  g_assert_no_errno (mkfifo (scratch ("fifo"), 0600));
  fd = open (scratch ("fifo"), O_RDONLY | O_NONBLOCK);
  output = flame_output_open (scratch ("fifo"), NULL, NULL);
  close (fd);

  flame_output_text (output, "text");
  g_assert_false (flame_output_finish (output, &error));
  assert_matches (error->message, "Cannot write “*”: Broken pipe");
}

static void
test_writes_exact_decimals (void)
{
  static const struct
  {
    gint64 value;
    guint n_decimals;
  } numbers[] = { { 0, 3 },    { 1, 3 },   { 1500, 3 },       { 20000, 3 },
                  { -105, 2 }, { 100, 0 }, { G_MININT64, 0 }, { G_MININT64, 18 } };
  g_autoptr (FlameOutput) output = flame_output_open (scratch ("out"), NULL, NULL);

  for (guint i = 0; i < G_N_ELEMENTS (numbers); i++)
    {
      flame_output_decimal (output, numbers[i].value, numbers[i].n_decimals);
      flame_output_text (output, " ");
    }

  g_assert_true (flame_output_finish (output, NULL));
  assert_holds (scratch ("out"),
                "0 0.001 1.5 20 -1.05 100 -9223372036854775808 -9.223372036854775808 ");
}

static void
cancel (double fraction, gpointer cancellable)
{
  g_cancellable_cancel (cancellable);
}

static void
test_cancelling_keeps_the_old_file (void)
{
  g_autoptr (FlameProfile) profile = flame_test_profile_new_large (FLAME_TEST_SHAPE_TYPICAL, 200);
  const char *path = put_file ("out", "old", -1);

  for (const FlameFormat *const *format = flame_format_list (); *format != NULL; format++)
    {
      g_autoptr (GCancellable) cancellable = g_cancellable_new ();
      FlameMonitor monitor = { cancellable, cancel, cancellable };
      g_autoptr (GError) error = NULL;

      if (g_str_equal ((*format)->id, "png"))
        continue;

      g_assert_false (flame_profile_write (profile, path, *format, NULL, &monitor, &error));
      g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
      assert_holds (path, "old");
      g_assert_cmpuint (count_files (), ==, 1);
    }
}

static void
test_name_implies_format (void)
{
  static const char *const names[][2] = {
    { "a.flame", "flame" },      { "a.json", "bfg" },
    { "a.bfg.json", "bfg" },     { "a.trace.json", "trace" },
    { "A.TRACE.JSON", "trace" }, { "a.flame/b.speedscope.json", "speedscope" },
    { "a.folded", "folded" },    { "a.log", "text" },
  };
  g_autoptr (GError) error = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    g_assert_cmpstr (flame_format_for_path (names[i][0], NULL)->id, ==, names[i][1]);

  g_assert_null (flame_format_for_path ("a.xyz", &error));
  g_assert_error (error, FLAME_ERROR, FLAME_ERROR_UNKNOWN_FORMAT);
  assert_matches (error->message, "*“a.xyz”*.flame, .bfg.json*");
  g_clear_error (&error);

  g_assert_null (flame_format_for_id ("xyz", &error));
  assert_matches (error->message, "“xyz”*flame, bfg*");
  g_clear_error (&error);

  g_assert_null (flame_format_for_id ("perf", &error));
  assert_matches (error->message, "“perf” can only be read*");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/output/appears-only-when-whole", test_appears_only_when_whole);
  g_test_add_func ("/output/abandoning-leaves-nothing", test_abandoning_leaves_nothing);
  g_test_add_func ("/output/keeps-mode-and-links", test_keeps_mode_and_links);
  g_test_add_func ("/output/takes-the-longest-name", test_takes_the_longest_name);
  g_test_add_func ("/output/writes-into-a-fifo", test_writes_into_a_fifo);
  g_test_add_func ("/output/adds-to-an-open-descriptor", test_adds_to_an_open_descriptor);
  g_test_add_func ("/output/names-the-cause", test_names_the_cause);
  g_test_add_func ("/output/notices-a-vanished-folder", test_notices_a_vanished_folder);
  g_test_add_func ("/output/heeds-read-only", test_heeds_read_only);
  g_test_add_func ("/output/survives-a-file-size-limit", test_survives_a_file_size_limit);
  g_test_add_func ("/output/survives-a-closed-pipe", test_survives_a_closed_pipe);
  g_test_add_func ("/output/writes-exact-decimals", test_writes_exact_decimals);
  g_test_add_func ("/output/cancelling-keeps-the-old-file", test_cancelling_keeps_the_old_file);
  g_test_add_func ("/output/name-implies-format", test_name_implies_format);

  return g_test_run ();
}
