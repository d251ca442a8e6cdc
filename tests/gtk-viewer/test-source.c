/* From a name to its source, and on to the editor. */

#include "flame-config.h"

#include <glib/gstdio.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <utime.h>

#include "gtk-viewer/document/flame-source.h"
#include "gtk-viewer/views/flame-list.h"
#include "tests/gtk-viewer/panel-fixture.h"

#define RECORDED_AT_S 1000000000

static char *home; /* of the user's settings */

static char *
write_file (const char *directory, const char *name, const char *text, gssize length)
{
  char *path = g_build_filename (directory, name, NULL);

  g_assert_true (g_file_set_contents_full (path, text, length, 0, 0700, NULL));
  g_assert_no_errno (g_utime (path, &(struct utimbuf){ RECORDED_AT_S - 1, RECORDED_AT_S - 1 }));
  return path;
}

/* One function, sampled for 75 ms in the line after @line, and for 25 ms in the next. */
static FlameProfile *
make_profile (const char *file, guint32 line, const char *module)
{
  g_autoptr (FlameBuilder) builder = flame_builder_new ();
  FlameThreadBuilder *thread = flame_builder_add_thread (builder, 1, 1);
  FlameLabel label = { "Text::wrap", file, line, .full_name = "Text::wrap(int) const" };
  FlameStackFrame frame = { .module = flame_builder_add_module (builder, module, ""),
                            .label = flame_builder_copy_label (builder, &label) };

  flame_builder_get_info (builder)->started_at_us = (gint64) RECORDED_AT_S * G_USEC_PER_SEC;
  for (guint i = 1; i <= 2; i++)
    {
      FlameSample sample = { .weight_ns = (125 - 50 * i) * MS, .state = FLAME_SAMPLE_COMPUTING };

      frame.line = line + i;
      sample.stack =
          flame_builder_add_stack (builder, 0, flame_builder_add_frame (builder, &frame));
      flame_thread_builder_add_to_totals (thread, &sample);
    }
  return flame_builder_build (builder);
}

static FlameSource *
read_source (const char *file, guint32 line, const char *module, GError **error)
{
  g_autoptr (FlameProfile) profile = make_profile (file, line, module);

  return flame_source_read (profile, &profile->labels[1], NULL, error);
}

static void
assert_refused (const char *file, const char *reason)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (read_source (file, 1, "/nowhere/app", &error));
  g_assert_nonnull (strstr (error->message, file));
  if (strstr (error->message, reason) == NULL)
    g_assert_cmpstr (error->message, ==, reason);
}

static void
test_reads_only_regular_text_files (void)
{
  g_autofree char *directory = g_dir_make_tmp ("flame-source-XXXXXX", NULL);
  g_autofree char *pipe = g_build_filename (directory, "pipe.c", NULL);
  g_autofree char *large = write_file (directory, "large.c", "", 0);
  g_autofree char *binary = write_file (directory, "binary.c", "a\0b", 3);

  g_assert_no_errno (mkfifo (pipe, 0600));
  g_assert_no_errno (truncate (large, FLAME_MAX_SOURCE_SIZE + 1));

  assert_refused ("no/such/file.c", "no such file");
  assert_refused (directory, "not a regular file");
  assert_refused (pipe, "not a regular file");
  assert_refused (large, "larger than");
  assert_refused (binary, "not text");
  remove_directory (directory);
}

static void
test_takes_files_as_people_save_them (void)
{
  g_autofree char *directory = g_dir_make_tmp ("flame-source-XXXXXX", NULL);
  g_autofree char *path =
      write_file (directory, "a.c", "\xef\xbb\xbfone\r\n\r\n\té\tx \rcaf\xe9\n\nlast", -1);
  g_autofree char *module = g_build_filename (directory, "build", "src", "app", NULL);
  g_autoptr (FlameSource) source = read_source ("../a.c", 6, module, NULL);
  const char *const lines[] = { "one", "", "    é   x", "caf\uFFFD", "", "last" };

  g_assert_cmpstr (source->path, ==, path);
  g_assert_null (source->warning);
  g_assert_cmpuint (source->lines->len, ==, G_N_ELEMENTS (lines));
  for (guint i = 0; i < G_N_ELEMENTS (lines); i++)
    g_assert_cmpstr (source->lines->pdata[i], ==, lines[i]);
  remove_directory (directory);
}

static void
assert_warns (const char *file, guint32 line, const char *module, const char *words)
{
  g_autoptr (FlameSource) source = read_source (file, line, module, NULL);

  g_assert_nonnull (strstr (source->warning, words));
}

static void
test_tells_of_a_change (void)
{
  g_autofree char *directory = g_dir_make_tmp ("flame-source-XXXXXX", NULL);
  g_autofree char *path = write_file (directory, "a.c", "one\ntwo\n", -1);
  g_autofree char *module = write_file (directory, "app", "", 0);

  assert_warns (path, 3, module, "ends before line 3");
  g_assert_no_errno (g_utime (module, &(struct utimbuf){ 1000, 1000 }));
  assert_warns (path, 1, module, "since the program was built");
  g_assert_no_errno (g_utime (path, NULL));
  assert_warns (path, 1, module, "since the recording began");
  remove_directory (directory);
}

static void
select_function (Fixture *f, const char *name)
{
  activate (f, "view.page::graph");
  flame_document_select_name (f->panel->document,
                              flame_table_find_function (settle (f)->table, name)->name);
}

static char *
wait_for_editor (void)
{
  g_autofree char *path = g_build_filename (home, "arguments", NULL);
  char *text = NULL;

  WAIT_FOR (g_file_get_contents (path, &text, NULL, NULL));
  g_assert_no_errno (g_unlink (path));
  return text;
}

static void
test_shows_it_on_request_and_edits_it (Fixture *f, gconstpointer data)
{
  g_autofree char *path =
      write_file (f->directory, "it's $(a) %f.desktop", "\nwrap ()\n<b>slow</b>\nquick\n", -1);
  g_autofree char *expected = g_strdup_printf ("+4|%s|off|", path);
  g_autofree char *arguments = NULL;
  int openings = inotify_init1 (IN_NONBLOCK | IN_CLOEXEC);
  char event[sizeof (struct inotify_event)];

  g_assert_no_errno (inotify_add_watch (openings, path, IN_OPEN));
  show (f, make_profile (path, 2, "/opt/libtext.so"));
  select_function (f, "Text::wrap");
  WAIT_FOR (find_text (f, "Text::wrap(int) const") && find_text (f, "libtext.so"));
  settle (f);
  g_assert_cmpint (read (openings, event, sizeof event), ==, -1);

  activate (f, "view.show-source");
  WAIT_FOR (find_row (f, 2) && find_row (f, 3));
  g_assert_cmpint (read (openings, event, sizeof event), ==, sizeof event);
  g_assert_cmpstr (find_row (f, 2)->texts[0], ==, "<b>slow</b>");
  g_assert_cmpstr (find_row (f, 2)->texts[2], ==, "75.0%");
  g_assert_cmpstr (find_row (f, 3)->texts[2], ==, "25.0%");
  g_assert_cmpuint (flame_list_get_selected (find_widget (f, FLAME_TYPE_LIST)), ==, 2);

  gtk_widget_activate (GTK_WIDGET (find_row (f, 3)));
  arguments = wait_for_editor ();
  g_assert_cmpstr (arguments, ==, expected);

  /* The request was not for the next profile. */
  show (f, make_profile ("/no/such/file.c", 2, "/app"));
  select_function (f, "Text::wrap");
  g_assert_false (flame_panel_is_on (f->panel, "source"));
  activate (f, "view.show-source");
  WAIT_FOR (find_text (f, "no such file") && find_text (f, "Locate…"));
  g_assert_null (find_row (f, 0));
  close (openings);
}

#if FLAME_HAVE_LIBDW && defined(__x86_64__)

static inline __attribute__ ((always_inline)) void
count_up (void)
{
  for (clock_t end = clock () + CLOCKS_PER_SEC / 5; clock () < end;)
    for (volatile int turn = 0; turn < 200000; turn = turn + 1)
      ;
}

/* Gives the line that takes the time. */
static G_GNUC_NO_INLINE guint
be_busy (void)
{
  FLAME_SCOPE ("busy scope");

  count_up ();
  return __LINE__ - 1;
}

static void
test_finds_the_hot_line_of_a_real_recording (Fixture *f, gconstpointer data)
{
  guint line;

  activate (f, "flame.record");
  WAIT_FOR (flame_is_recording ());
  settle (f);
  line = be_busy ();
  activate (f, "flame.record");
  WAIT_FOR (find_text (f, "Stopped · ") && flame_table_find (settle (f)->table, "busy scope"));

  activate (f, "view.page::graph");
  flame_document_select_name (f->panel->document,
                              flame_table_find (settle (f)->table, "busy scope")->name);
  activate (f, "view.show-source");
  WAIT_FOR (find_row (f, line - 1));
  g_assert_cmpstr (find_row (f, line - 1)->texts[0], ==, "  count_up ();");
  g_assert_cmpfloat (find_row (f, line - 1)->look.weight, >, 0.5);
}

#endif

/* An editor that only notes its arguments. */
static void
set_up_editor (void)
{
  g_autofree char *applications = g_build_filename (home, "applications", NULL);
  g_autofree char *editor =
      write_file (home, "gedit",
                  "#!/bin/sh\ncd \"${0%/*}\" && printf '%s|' \"$@\" \"${FLAME_PROFILER-off}\" >new "
                  "&& mv new arguments\n",
                  -1);
  g_autofree char *entry =
      g_strdup_printf ("[Desktop Entry]\nType=Application\nName=Editor\nExec=%s %%U\n", editor);

  g_assert_no_errno (g_mkdir (applications, 0700));
  g_free (write_file (applications, "editor.desktop", entry, -1));
  g_free (write_file (home, "mimeapps.list", "[Default Applications]\ntext/plain=editor.desktop\n",
                      -1));
  g_setenv ("XDG_CONFIG_HOME", home, TRUE);
  g_setenv ("XDG_DATA_HOME", home, TRUE);
}

int
main (int argc, char **argv)
{
  g_autofree char *applications = NULL;
  int status;

  home = g_dir_make_tmp ("flame-home-XXXXXX", NULL);
  applications = g_build_filename (home, "applications", NULL);
  set_up_editor ();
  fixture_init_tests (&argc, &argv);

  g_test_add_func ("/source/reads-only-regular-text-files", test_reads_only_regular_text_files);
  g_test_add_func ("/source/takes-files-as-saved", test_takes_files_as_people_save_them);
  g_test_add_func ("/source/tells-of-a-change", test_tells_of_a_change);
  fixture_add_test ("/source/shows-and-edits", test_shows_it_on_request_and_edits_it);
#if FLAME_HAVE_LIBDW && defined(__x86_64__)
  fixture_add_test ("/source/finds-the-hot-line", test_finds_the_hot_line_of_a_real_recording);
#endif

  status = g_test_run ();
  remove_directory (applications);
  remove_directory (home);
  return status;
}
