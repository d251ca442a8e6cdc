/* The panel on this process's own recording. */

#include "tests/gtk-viewer/panel-fixture.h"

static gboolean
shows (Fixture *f, const char *name)
{
  FlameDigest *digest = flame_document_get_digest (f->panel->document);

  return digest != NULL && flame_table_find (digest->table, name) != NULL;
}

static void
record (Fixture *f, const char *name)
{
  activate (f, "flame.record");
  WAIT_FOR (flame_is_recording ());
  run_scope (name);
  WAIT_FOR (shows (f, name));
}

static gboolean
file_has (const char *path, const char *name)
{
  g_autoptr (FlameProfile) profile = flame_profile_load (path, NULL);
  g_autoptr (FlameTable) table = flame_table_new (profile, NULL);

  return flame_table_find (table, name) != NULL;
}

static void
test_records_stops_and_clears (Fixture *f, gconstpointer data)
{
  g_assert_nonnull (find_text (f, "Not Recording Yet"));
  record (f, "first");
  g_assert_nonnull (find_text (f, "Recording · "));

  run_scope ("last");
  activate (f, "flame.record");
  WAIT_FOR (!flame_is_recording () && shows (f, "last"));
  g_assert_nonnull (find_text (f, "Stopped · "));

  record (f, "again");
  g_assert_false (shows (f, "first"));

  activate (f, "flame.record");
  WAIT_FOR (!flame_is_recording ());
  activate (f, "flame.clear");
  WAIT_FOR (find_text (f, "Not Recording Yet"));
}

static void
test_follows_the_applications_requests (Fixture *f, gconstpointer data)
{
  flame_request_start ();
  WAIT_FOR (g_str_equal (gtk_label_get_label (f->panel->record_label), "Stop"));
  flame_request_stop ();
  WAIT_FOR (g_str_equal (gtk_label_get_label (f->panel->record_label), "Record"));
}

static void
test_actions_keep_their_order (Fixture *f, gconstpointer data)
{
  g_autofree char *stopped = NULL;
  g_autofree char *restarted = NULL;

  record (f, "old");
  activate (f, "flame.record");
  stopped = export_to (f, "stopped.flame");
  activate (f, "flame.record");
  restarted = export_to (f, "restarted.flame");

  WAIT_FOR (f->n_exports == 2);
  g_assert_no_error (f->export_error);
  g_assert_true (flame_is_recording ());
  g_assert_true (file_has (stopped, "old"));
  g_assert_false (file_has (restarted, "old"));
}

static void
test_keeps_zoom_and_selection (Fixture *f, gconstpointer data)
{
  FlameViewport *viewport = flame_canvas_get_viewport (f->panel->timeline);
  FlameDocument *document = f->panel->document;
  FlameViewport before;

  record (f, "chosen");
  flame_document_reveal_slowest (document,
                                 flame_table_find (settle (f)->table, "chosen")->label->name_id);
  before = *viewport;

  run_scope ("later");
  WAIT_FOR (shows (f, "later"));
  g_assert_cmpfloat (viewport->start_ns, ==, before.start_ns);
  g_assert_cmpfloat (viewport->span_ns, ==, before.span_ns);
  g_assert_cmpstr (get_selected_name (f), ==, "chosen");
  g_assert_nonnull (flame_document_get_spot (document).event);
}

/* Runs a scope, and waits until the panel has no update under way or planned. A panel that still
 * follows the recording never gets there. */
static void
assert_not_collected (Fixture *f, const char *name)
{
  FlameDocument *document = f->panel->document;
  g_autoptr (FlameProfile) before = g_object_ref (flame_document_get_query (document)->profile);

  run_scope (name);
  WAIT_FOR (!flame_live_is_updating (f->panel->live) &&
            (!gtk_widget_get_mapped (GTK_WIDGET (f->panel)) || !flame_document_is_busy (document)));
  g_assert_true (flame_document_get_query (document)->profile == before);
  g_assert_false (shows (f, name));
}

static void
test_rests_while_paused_or_hidden (Fixture *f, gconstpointer data)
{
  record (f, "seen");
  activate (f, "view.pause");
  assert_not_collected (f, "paused");
  activate (f, "view.pause");
  WAIT_FOR (shows (f, "paused"));

  gtk_widget_set_visible (GTK_WIDGET (f->panel), FALSE);
  assert_not_collected (f, "hidden");

  activate (f, "flame.record");
  WAIT_FOR (!flame_is_recording ());
  gtk_widget_set_visible (GTK_WIDGET (f->panel), TRUE);
  WAIT_FOR (shows (f, "hidden"));
}

static void
on_exported (FlamePanel *panel)
{
  run_scope ("handler");
}

static void
test_is_recorded_as_the_profiler (Fixture *f, gconstpointer data)
{
  g_autofree char *path = NULL;
  g_autoptr (FlameTable) table = NULL;

  record (f, "work");
  g_signal_connect (f->panel, "exported", G_CALLBACK (on_exported), NULL);
  path = export_to (f, "live.flame");
  WAIT_FOR (shows (f, "handler"));
  g_assert_true (file_has (path, "work"));

  WAIT_FOR (flame_profile_has_samples (settle (f)->profile));
  table = flame_table_new_for_scopes (settle (f)->profile);
  g_assert_nonnull (flame_table_find (table, FLAME_NAME_PROFILER));
  g_assert_cmpuint (table->n_rows, ==, 3);
  g_assert_cmpuint (table->n_edges, ==, 0);
}

static void
run_probe (GtkWidget *widget)
{
  run_scope ("inside the panel");
}

static void
on_probe_drawn (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer n_draws)
{
  run_probe (GTK_WIDGET (area));
  ++*(guint *) n_draws;
}

/* A scope is left out only if it runs inside the profiler's. */
static void
assert_hides_its_widgets (Fixture *f, GtkWidget *parent)
{
  GtkWidget *probe = gtk_drawing_area_new ();
  guint n_draws = 0;

  gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (probe), on_probe_drawn, &n_draws, NULL);
  gtk_widget_set_size_request (probe, 10, 10);
  g_signal_connect (probe, "resize", G_CALLBACK (run_probe), NULL);
  gtk_widget_set_parent (probe, parent);
  WAIT_FOR (n_draws > 0);
  gtk_widget_unparent (probe);

  run_scope ("afterwards");
  WAIT_FOR (shows (f, "afterwards"));
  g_assert_false (shows (f, "inside the panel"));
}

static void
test_embedded_widgets_are_the_profilers (Fixture *f, gconstpointer data)
{
  gtk_window_destroy (f->window);
  f->panel = FLAME_PANEL (flame_panel_new ());
  f->window = g_object_new (GTK_TYPE_WINDOW, "child",
                            g_object_new (GTK_TYPE_FRAME, "child", f->panel, NULL), NULL);
  gtk_window_present (f->window);

  record (f, "work");
  assert_hides_its_widgets (f, f->panel->record_box);
}

static void
test_its_own_window_is_the_profilers (Fixture *f, gconstpointer data)
{
  GtkWidget *bar = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 0);

  gtk_window_destroy (f->window);
  f->panel = FLAME_PANEL (flame_panel_new ());
  f->window = g_object_new (GTK_TYPE_WINDOW, "child", f->panel, "titlebar", bar, NULL);
  gtk_window_present (f->window);

  record (f, "work");
  assert_hides_its_widgets (f, bar);
}

static void
test_goes_back_to_the_recording (Fixture *f, gconstpointer data)
{
  record (f, "live");
  show (f, flame_test_profile_new ("given 0 5 { }", MS));
  g_assert_true (shows (f, "given"));
  g_assert_true (flame_is_recording ());

  flame_panel_set_profile (f->panel, NULL);
  WAIT_FOR (shows (f, "live"));
}

static void
test_an_export_outlives_its_panel (Fixture *f, gconstpointer data)
{
  g_autofree char *path = g_build_filename (f->directory, "late.flame", NULL);
  GtkWidget *panel = g_object_ref_sink (flame_panel_new ());

  record (f, "kept");
  gtk_widget_activate_action (panel, "flame.export-to", "s", path);
  g_object_add_weak_pointer (G_OBJECT (panel), (gpointer *) &panel);
  g_object_unref (panel);

  WAIT_FOR (g_atomic_pointer_get (&panel) == NULL);
  g_assert_true (file_has (path, "kept"));
}

/* As an attached viewer does it. */
static void
test_follows_a_start_from_outside (Fixture *f, gconstpointer data)
{
  g_autoptr (FlameProgram) program = flame_program_find (getpid (), NULL);
  g_autoptr (FlameAttachment) attachment = flame_attachment_new (program, NULL);

  flame_attachment_start (attachment);
  WAIT_FOR (flame_live_is_recording (f->panel->live));
  flame_attachment_stop (attachment);
  WAIT_FOR (!flame_live_is_recording (f->panel->live));
}

int
main (int argc, char **argv)
{
  fixture_init_tests (&argc, &argv);

  fixture_add_test ("/live/records-stops-and-clears", test_records_stops_and_clears);
  fixture_add_test ("/live/follows-requests", test_follows_the_applications_requests);
  fixture_add_test ("/live/actions-keep-their-order", test_actions_keep_their_order);
  fixture_add_test ("/live/keeps-zoom-and-selection", test_keeps_zoom_and_selection);
  fixture_add_test ("/live/rests-while-paused-or-hidden", test_rests_while_paused_or_hidden);
  fixture_add_test ("/live/is-recorded-as-the-profiler", test_is_recorded_as_the_profiler);
  fixture_add_test ("/live/embedded-widgets", test_embedded_widgets_are_the_profilers);
  fixture_add_test ("/live/its-own-window", test_its_own_window_is_the_profilers);
  fixture_add_test ("/live/goes-back-to-the-recording", test_goes_back_to_the_recording);
  fixture_add_test ("/live/an-export-outlives-its-panel", test_an_export_outlives_its_panel);
  fixture_add_test ("/live/follows-a-start-from-outside", test_follows_a_start_from_outside);

  return g_test_run ();
}
