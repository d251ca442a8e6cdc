/* Running Graphviz from inside somebody else's program. Scripts stand in for it. */

#include <errno.h>
#include <glib/gstdio.h>
#include <sys/wait.h>

#include "libflame/flame-error.h"
#include "libflame/formats/flame-format.h"
#include "tests/support/flame-test-profile.h"

#define PRINT_PNG_END "printf '\\0\\0\\0\\0IEND\\256B`\\202'"
#define OLD_CONTENT "the old picture"

typedef struct
{
  char *folder;
  char *dot;
  char *picture;
  FlameProfile *profile;
} Fixture;

static void
set_up (Fixture *self, gconstpointer script)
{
  g_autofree char *program = g_strconcat ("#!/bin/sh\nPATH=/usr/bin:/bin\n", script, "\n", NULL);

  self->folder = g_dir_make_tmp ("flame-png-XXXXXX", NULL);
  self->dot = g_build_filename (self->folder, "dot", NULL);
  self->picture = g_build_filename (self->folder, "a $(picture).png", NULL);
  self->profile = flame_test_profile_new ("open 0 20 { read 2 9 }", 0);

  g_assert_true (g_file_set_contents (self->picture, OLD_CONTENT, -1, NULL));
  g_assert_true (g_file_set_contents_full (self->dot, program, -1, 0, 0700, NULL));
  g_setenv ("PATH", self->folder, TRUE);
}

static void
tear_down (Fixture *self, gconstpointer script)
{
  g_assert_cmpint (waitpid (-1, NULL, WNOHANG), ==, -1);
  g_assert_cmpint (errno, ==, ECHILD);

  g_remove (self->dot);
  g_assert_no_errno (g_remove (self->picture));
  g_assert_no_errno (g_rmdir (self->folder));

  g_free (self->folder);
  g_free (self->dot);
  g_free (self->picture);
  g_object_unref (self->profile);
}

static char *
read_picture (Fixture *self)
{
  char *content;

  g_assert_true (g_file_get_contents (self->picture, &content, NULL, NULL));
  return content;
}

static char *
save (Fixture *self)
{
  g_autoptr (GError) error = NULL;

  flame_profile_save (self->profile, self->picture, &error);
  g_assert_no_error (error);
  return read_picture (self);
}

static void
assert_save_fails (Fixture *self, FlameError code, const char *pattern)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *content = NULL;

  g_assert_false (flame_profile_save (self->profile, self->picture, &error));
  g_assert_error (error, FLAME_ERROR, (int) code);
  g_assert_nonnull (strstr (error->message, self->picture));
  g_assert_true (g_pattern_match_simple (pattern, error->message));

  content = read_picture (self);
  g_assert_cmpstr (content, ==, OLD_CONTENT);
}

static void
test_missing_graphviz (Fixture *self, gconstpointer script)
{
  g_remove (self->dot);
  assert_save_fails (self, FLAME_ERROR_UNSUPPORTED, "*apt install graphviz*");
}

static void
test_failure (Fixture *self, gconstpointer script)
{
  assert_save_fails (self, FLAME_ERROR_IO, "*(no \\x1b[1mcairo here)*");
}

static void
test_half_a_picture (Fixture *self, gconstpointer script)
{
  assert_save_fails (self, FLAME_ERROR_IO, "*no reason*");
}

static void
test_environment (Fixture *self, gconstpointer script)
{
  static const char *const names[] = { "FLAME_PROFILER", "FLAME_PROFILER_OUTPUT", "LD_PRELOAD" };
  g_autofree char *content = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    g_setenv (names[i], "", TRUE);
  g_setenv ("GVBINDIR", "kept", TRUE);

  content = save (self);
  g_assert_nonnull (strstr (content, "GVBINDIR=kept"));
  g_assert_null (strstr (content, "FLAME_PROFILER"));
  g_assert_null (strstr (content, "LD_PRELOAD"));
}

static void
reap_all (int number)
{
  int saved_errno = errno;

  while (waitpid (-1, NULL, WNOHANG) > 0)
    ;
  errno = saved_errno;
}

static void
test_signals (Fixture *self, gconstpointer script)
{
  void (*const handlers[]) (int) = { SIG_IGN, reap_all, SIG_DFL };

  for (guint i = 0; i < G_N_ELEMENTS (handlers); i++)
    {
      g_autofree char *content = NULL;

      signal (SIGPIPE, SIG_DFL);
      signal (SIGCHLD, handlers[i]);
      content = save (self);
      g_assert_true (g_str_has_prefix (content, "digraph"));
      g_assert_true (signal (SIGCHLD, SIG_DFL) == handlers[i]);
      g_assert_true (signal (SIGPIPE, SIG_IGN) == SIG_DFL);
    }
}

static void
test_closed_descriptors (Fixture *self, gconstpointer script)
{
  int copies[3];
  gboolean is_saved;
  g_autofree char *content = NULL;

  for (int fd = 0; fd < 3; fd++)
    copies[fd] = dup (fd);
  for (int fd = 0; fd < 3; fd++)
    close (fd);

  is_saved = flame_profile_save (self->profile, self->picture, NULL);

  for (int fd = 0; fd < 3; fd++)
    {
      dup2 (copies[fd], fd);
      close (copies[fd]);
    }

  content = read_picture (self);
  g_assert_true (is_saved);
  g_assert_true (g_str_has_prefix (content, "digraph"));
}

/* Progress is unknown only while Graphviz runs. */
static void
cancel (double fraction, gpointer cancellable)
{
  if (fraction < 0)
    g_cancellable_cancel (cancellable);
}

static void
test_cancel (Fixture *self, gconstpointer script)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  FlameMonitor monitor = { cancellable, cancel, cancellable };
  g_autoptr (GError) error = NULL;

  flame_profile_write (self->profile, self->picture, NULL, NULL, &monitor, &error);
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static void
add (const char *path, void (*test) (Fixture *, gconstpointer), const char *script)
{
  g_test_add (path, Fixture, script, set_up, test, tear_down);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  add ("/png/says-how-to-install-graphviz", test_missing_graphviz, "");
  add ("/png/passes-on-a-complaint", test_failure,
       "printf 'no \\033[1mcairo\\nhere\\n' >&2; exit 1");
  add ("/png/refuses-half-a-picture", test_half_a_picture, "cat");
  add ("/png/graphviz-is-not-profiled", test_environment, "env; " PRINT_PNG_END);
  add ("/png/leaves-signals-alone", test_signals, "cat; " PRINT_PNG_END);
  add ("/png/works-with-closed-descriptors", test_closed_descriptors, "cat; " PRINT_PNG_END);
  add ("/png/cancelling-ends-graphviz", test_cancel, "exec sleep 1000");

  return g_test_run ();
}
