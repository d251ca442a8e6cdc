/* What an application may do to a panel, at any moment. */

#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/stat.h>

#include "gtk-viewer/panel/flame-panel-files.h"
#include "gtk-viewer/panel/flame-transfer.h"
#include "tests/gtk-viewer/panel-fixture.h"

#define N_STEPS 300

/* All but those that open a window. */
static const char *const actions[] = {
  "flame.record",        "flame.clear",       "flame.zoom-in",        "flame.zoom-out",
  "flame.zoom-reset",    "view.pause",        "view.details",         "view.search",
  "view.find",           "view.next-match",   "view.previous-match",  "view.clear-range",
  "view.page::timeline", "view.page::graph",  "view.page::table",     "view.page::stalls",
  "view.page::summary",  "view.page::frames", "view.next-occurrence", "view.back",
  "view.source",         "view.show-source",  "view.callers",         "view.zoom-to",
  "view.copy-details",
};

static void
set_packed (Fixture *f, gboolean packed)
{
  if (packed != (gtk_window_get_child (f->window) != NULL))
    gtk_window_set_child (f->window, packed ? GTK_WIDGET (f->panel) : NULL);
}

static void
select_something (FlameDocument *document, GRand *rand)
{
  FlameDigest *digest = flame_document_get_digest (document);

  if (digest != NULL && digest->table->n_rows > 0)
    flame_document_reveal_slowest (
        document, digest->table->rows[g_rand_int (rand) % digest->table->n_rows].label->name_id);
}

static void
take_a_step (Fixture *f, GRand *rand)
{
  g_autoptr (FlameProfile) profile = NULL;
  FlameDocument *document = f->panel->document;

  switch (g_rand_int_range (rand, 0, 12))
    {
    case 0:
      profile = flame_test_profile_new_random (g_rand_int (rand));
      flame_panel_set_profile (f->panel, profile);
      break;
    case 1:
      flame_panel_set_profile (f->panel, NULL);
      run_scope ("work");
      break;
    case 2:
      set_packed (f, g_rand_boolean (rand));
      break;
    case 3:
      select_something (document, rand);
      break;
    case 4:
      flame_document_set_search (document, g_rand_boolean (rand) ? "r" : NULL);
      flame_document_set_bottom_up (document, g_rand_boolean (rand));
      break;
    case 5:
      set_packed (f, TRUE);
      settle (f);
      break;
    default:
      activate (f, actions[g_rand_int (rand) % G_N_ELEMENTS (actions)]);
    }
}

static void
test_anything_in_any_order (Fixture *f, gconstpointer data)
{
  g_autoptr (FlamePanel) panel = g_object_ref (f->panel);
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  for (guint i = 0; i < N_STEPS; i++)
    {
      take_a_step (f, rand);

      /* GTK 4.8 leaks a focused widget that is hidden or removed twice in a frame. */
      gtk_window_set_focus (f->window, NULL);
      if (g_rand_boolean (rand))
        g_main_context_iteration (NULL, FALSE);
    }

  set_packed (f, TRUE);
  g_assert_nonnull (
      flame_table_find (show (f, flame_test_profile_new ("end 0 5 { }", MS))->table, "end"));
}

static void
test_actions_need_no_window_and_no_data (Fixture *f, gconstpointer data)
{
  g_autoptr (FlamePanel) panel = g_object_ref (f->panel);
  g_autofree char *path = NULL;

  set_packed (f, FALSE);
  for (guint i = 0; i < G_N_ELEMENTS (actions); i++)
    activate (f, actions[i]);

  path = export_to (f, "empty.flame");
  WAIT_FOR (f->n_exports == 1);
  g_assert_no_error (f->export_error);
  g_assert_true (g_file_test (path, G_FILE_TEST_EXISTS));
  set_packed (f, TRUE);
}

static gboolean
has_scope (Fixture *f, const char *name)
{
  FlameDigest *digest = flame_document_get_digest (f->panel->document);

  return digest != NULL && flame_table_find (digest->table, name) != NULL;
}

static void
test_two_panels_agree (Fixture *f, gconstpointer data)
{
  Fixture other = { NULL };

  fixture_set_up (&other, NULL);
  activate (f, "flame.record");
  WAIT_FOR (g_str_equal (gtk_label_get_text (other.panel->record_label), "Stop"));
  run_scope ("for both");
  WAIT_FOR (has_scope (f, "for both") && has_scope (&other, "for both"));

  activate (&other, "flame.record");
  WAIT_FOR (find_text (f, "Stopped · "));
  fixture_tear_down (&other, NULL);
}

/* The rest is the fixture's, which waits for every part of the panel to be finalized. */
static void
test_goes_while_at_work (Fixture *f, gconstpointer data)
{
  g_autofree char *path = g_build_filename (f->directory, "missing", "late.flame", NULL);

  activate (f, "flame.record");
  WAIT_FOR (flame_is_recording ());
  gtk_widget_activate_action (GTK_WIDGET (f->panel), "flame.export-to", "s", path);
  g_assert_cmpuint (f->n_exports, ==, 0);
}

static void
test_its_window_waits_for_an_export (Fixture *f, gconstpointer data)
{
  g_autoptr (GtkWindow) window = g_object_ref (GTK_WINDOW (gtk_window_new ()));
  g_autofree char *bad = g_build_filename (f->directory, "missing", "late.flame", NULL);
  g_autofree char *good = g_build_filename (f->directory, "late.flame", NULL);
  Fixture own = { window, FLAME_PANEL (flame_panel_new ()) };

  flame_panel_fill_window (own.panel, window);
  gtk_window_present (window);

  gtk_widget_activate_action (GTK_WIDGET (own.panel), "flame.export-to", "s", bad);
  gtk_window_close (window);
  g_assert_true (gtk_widget_get_visible (GTK_WIDGET (window)));
  WAIT_FOR (find_text (&own, bad));

  gtk_widget_activate_action (GTK_WIDGET (own.panel), "flame.export-to", "s", good);
  gtk_window_close (window);
  WAIT_FOR (!gtk_widget_get_visible (GTK_WIDGET (window)));
  g_assert_true (g_file_test (good, G_FILE_TEST_EXISTS));
}

static void
test_its_window_is_ordinary_but_goes_with_its_parent (void)
{
  GListModel *windows = gtk_window_get_toplevels ();
  g_autoptr (GtkWindow) parent = g_object_ref (GTK_WINDOW (gtk_window_new ()));
  guint n_windows = g_list_model_get_n_items (windows);
  GtkWindow *window;

  gtk_window_present (parent);
  flame_panel_present (parent);
  window = g_list_model_get_item (windows, n_windows);
  g_assert_null (gtk_window_get_transient_for (window));
  g_assert_null (gtk_window_get_application (window));
  g_object_unref (window);

  gtk_window_destroy (parent);
  g_assert_cmpuint (g_list_model_get_n_items (windows), ==, n_windows - 1);
}

static void
assert_fitted (Fixture *f, const char *name, const char *format, const char *expected)
{
  g_autofree char *path = g_build_filename (f->directory, name, NULL);
  g_autoptr (GError) error = NULL;
  g_autofree char *fitted =
      flame_export_fit_path (path, flame_format_for_id (format, NULL), &error);

  g_assert_cmpstr (fitted != NULL ? strrchr (fitted, '/') + 1 : NULL, ==, expected);
  g_assert_true ((error != NULL) == (expected == NULL));
}

static void
test_a_chosen_format_sets_the_ending (Fixture *f, gconstpointer data)
{
  assert_fitted (f, "a.flame", "by-name", "a.flame");
  assert_fitted (f, "a.flame", "html", "a.html");
  assert_fitted (f, "a.TRACE.json", "html", "a.html");
  assert_fitted (f, "v1.2", "trace", "v1.2.trace.json");

  g_free (export_to (f, "a.html"));
  WAIT_FOR (f->n_exports == 1);
  assert_fitted (f, "a.html", "html", "a.html");
  assert_fitted (f, "a.flame", "html", NULL);
}

/* Exports a recording and a given profile, and one that fails, and quits at once. */
static int
export_and_quit (const char *directory)
{
  g_autoptr (FlameProfile) profile =
      flame_test_profile_new_large (FLAME_TEST_SHAPE_TYPICAL, 100000);
  Fixture f = { .directory = (char *) directory };

  gtk_init ();
  f.window = g_object_new (GTK_TYPE_WINDOW, "child", flame_panel_new (), NULL);
  f.panel = FLAME_PANEL (gtk_window_get_child (f.window));
  flame_request_start ();
  flame_apply_requests ();
  run_scope ("last words");

  g_free (export_to (&f, "live.flame"));
  g_free (export_to (&f, "missing/lost.flame"));
  flame_panel_set_profile (f.panel, profile);
  g_free (export_to (&f, "given.json"));
  return EXIT_SUCCESS;
}

static void
test_quitting_finishes_exports (Fixture *f, gconstpointer data)
{
  const char *argv[] = { "/proc/self/exe", "--export-and-quit", f->directory, NULL };
  g_autofree char *live = g_build_filename (f->directory, "live.flame", NULL);
  g_autofree char *given = g_build_filename (f->directory, "given.json", NULL);
  g_autofree char *messages = NULL;
  g_autoptr (FlameProfile) profile = NULL;
  g_autoptr (FlameTable) table = NULL;
  int status;

  g_assert_true (
      g_spawn_sync (NULL, (char **) argv, NULL, 0, NULL, NULL, NULL, &messages, &status, NULL));
  g_assert_cmpint (status, ==, 0);
  g_assert_nonnull (strstr (messages, "missing/lost.flame"));
  g_assert_true (g_file_test (given, G_FILE_TEST_EXISTS));

  profile = flame_profile_load (live, NULL);
  table = flame_table_new (profile, NULL);
  g_assert_nonnull (flame_table_find (table, "last words"));
}

static void
cancel (Fixture *f, const char *job_title)
{
  WAIT_FOR (find_text (f, job_title));
  g_signal_emit_by_name (gtk_widget_get_ancestor (find_text (f, "Cancel"), GTK_TYPE_BUTTON),
                         "clicked");
  WAIT_FOR (find_text (f, job_title) == NULL);
}

static void
test_cancels_a_load_that_waits (Fixture *f, gconstpointer data)
{
  g_autofree char *path = g_build_filename (f->directory, "pipe", NULL);
  g_autoptr (GFile) file = g_file_new_for_path (path);
  int writer;

  show (f, flame_test_profile_new ("before 0 5 { }", MS));
  g_assert_no_errno (mkfifo (path, 0600));
  flame_panel_open_async (f->panel, file, FALSE, NULL, NULL);
  cancel (f, "Opening “pipe”");
  g_assert_nonnull (flame_table_find (settle (f)->table, "before"));

  /* Lets the reader go. */
  writer = open (path, O_RDWR);
  g_assert_true (g_close (writer, NULL));
}

int
main (int argc, char **argv)
{
  if (argc == 3 && g_str_equal (argv[1], "--export-and-quit"))
    return export_and_quit (argv[2]);

  fixture_init_tests (&argc, &argv);

  fixture_add_test ("/host/actions-need-no-window", test_actions_need_no_window_and_no_data);
  fixture_add_test ("/host/two-panels-agree", test_two_panels_agree);
  fixture_add_test ("/host/goes-while-at-work", test_goes_while_at_work);
  fixture_add_test ("/host/its-window-waits-for-an-export", test_its_window_waits_for_an_export);
  g_test_add_func ("/host/its-window-is-ordinary",
                   test_its_window_is_ordinary_but_goes_with_its_parent);
  fixture_add_test ("/host/a-chosen-format-sets-the-ending", test_a_chosen_format_sets_the_ending);
  fixture_add_test ("/host/quitting-finishes-exports", test_quitting_finishes_exports);
  fixture_add_test ("/host/cancels-a-load-that-waits", test_cancels_a_load_that_waits);
  fixture_add_test ("/host/anything-in-any-order", test_anything_in_any_order);

  return g_test_run ();
}
