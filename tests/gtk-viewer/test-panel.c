/* The panel with a given profile, while the profiler is off. */

#include "gtk-viewer/panel/flame-panel-files.h"
#include "gtk-viewer/views/flame-graph.h"
#include "gtk-viewer/views/flame-list.h"
#include "libflame/analysis/flame-notes.h"
#include "tests/gtk-viewer/panel-fixture.h"

#define SCOPES                                                                     \
  "load 0 40 { read 5 15 { } tick 16 16.5 { } tick 17 17.5 { } parse 20 38 { } } " \
  "draw 50 100 { parse 55 85 { } }"

enum
{
  NAME_CELL = 0,
  CHANGE_CELL = 1,
  TOTAL_CELL = 7,
  P50_CELL = 10,
};

static const char *const pages[] = { "view.page::summary", "view.page::graph",
                                     "view.page::table",   "view.page::stalls",
                                     "view.page::frames",  "view.page::timeline" };

static FlameDigest *
show_scopes (Fixture *f)
{
  return show (f, flame_test_profile_new (SCOPES, MS));
}

/* @cell counts the table's columns from the left, the hidden ones too. */
static void
assert_column (Fixture *f, guint cell, const char *expected)
{
  g_autoptr (GString) cells = g_string_new (NULL);
  guint n_lines = settle (f)->model.lines->len;

  for (guint i = 0; i < n_lines; i++)
    {
      WAIT_FOR (find_row (f, i) != NULL);
      g_string_append_printf (cells, "%s%s", i > 0 ? "|" : "", find_row (f, i)->texts[cell]);
    }

  g_assert_cmpstr (cells->str, ==, expected);
  g_assert_null (find_row (f, n_lines));
}

static void
click_title (Fixture *f, const char *title)
{
  g_signal_emit_by_name (gtk_widget_get_ancestor (find_text (f, title), GTK_TYPE_BUTTON),
                         "clicked");
}

static void
search (Fixture *f, const char *text)
{
  activate (f, "view.find");
  gtk_editable_set_text (find_widget (f, GTK_TYPE_SEARCH_ENTRY), text);
  settle (f);
}

static void
test_says_that_the_profiler_is_off (Fixture *f, gconstpointer data)
{
  g_autofree char *path = export_to (f, "off.flame");

  g_assert_nonnull (find_text (f, "FLAME_PROFILER=1"));
  g_assert_false (gtk_widget_is_sensitive (f->panel->record_button));

  WAIT_FOR (f->n_exports == 1);
  g_assert_error (f->export_error, FLAME_ERROR, FLAME_ERROR_UNSUPPORTED);
  g_assert_false (g_file_test (path, G_FILE_TEST_EXISTS));

  show_scopes (f);
  g_assert_null (find_widget (f, FLAME_TYPE_NOTICE));
  flame_panel_set_profile (f->panel, NULL);
  g_assert_nonnull (find_text (f, "The Profiler Is Off"));
}

static void
test_says_why_a_view_is_empty (Fixture *f, gconstpointer data)
{
  show (f, flame_test_profile_new ("tick 0 0.5 { }", MS));
  g_assert_nonnull (find_text (f, "Nothing Longer Than 1 ms"));
  activate (f, "view.page::stalls");
  g_assert_nonnull (find_text (f, "No Main Loop"));
  activate (f, "view.page::table");
  g_assert_null (find_widget (f, FLAME_TYPE_NOTICE));
  search (f, "nothing");
  g_assert_nonnull (find_text (f, "No Matches"));

  show (f, flame_test_profile_new ("", MS));
  g_assert_nonnull (find_text (f, "Nothing Was Recorded"));
}

static void
test_zoom_actions (Fixture *f, gconstpointer data)
{
  FlameViewport *viewport = flame_canvas_get_viewport (f->panel->timeline);

  show_scopes (f);
  activate (f, "flame.zoom-in");
  activate (f, "flame.zoom-in");
  activate (f, "flame.zoom-out");
  g_assert_cmpfloat_with_epsilon (viewport->span_ns, 100 * MS / FLAME_ZOOM_STEP, 1);
  activate (f, "flame.zoom-reset");
  g_assert_cmpfloat (viewport->span_ns, ==, 100 * MS);
}

static void
test_tooltips (Fixture *f, gconstpointer data)
{
  FlameDigest *digest = show_scopes (f);
  FlameCanvas *canvas = FLAME_CANVAS (f->panel->timeline);
  g_auto (FlameText) scope = { NULL };
  g_auto (FlameText) gap = { NULL };

  FLAME_CANVAS_GET_CLASS (canvas)->describe (canvas, digest, locate (f, 10 * MS, 2).x, 2, &scope);
  g_assert_cmpstr (scope.title, ==, "read");
  g_assert_cmpstr (scope.summary, ==, "10 ms");

  FLAME_CANVAS_GET_CLASS (canvas)->describe (canvas, digest, locate (f, 17 * MS, 2).x, 2, &gap);
  g_assert_cmpstr (gap.title, ==, "Unaccounted time");
  g_assert_cmpstr (gap.summary, ==, "5 ms");
  g_assert_nonnull (strstr (gap.body->str, "tick: 2 calls, 1 ms"));
}

static void
test_table_sorts_filters_and_jumps (Fixture *f, gconstpointer data)
{
  show_scopes (f);
  activate (f, "view.page::table");
  assert_column (f, NAME_CELL, "parse|draw|load|read|tick");
  assert_column (f, P50_CELL, "18 ms|50 ms|40 ms|10 ms|≤ 1 ms");

  gtk_test_accessible_assert_property (find_row (f, 0), GTK_ACCESSIBLE_PROPERTY_LABEL, "parse");
  gtk_test_accessible_assert_property (
      find_row (f, 0), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
      "Calls 2; Self 48 ms; Self/Call 24 ms; Total 48 ms; Total/Call 24 ms; "
      "p50 18 ms; p95 30 ms; Max 30 ms");

  click_title (f, "Total");
  assert_column (f, NAME_CELL, "draw|parse|load|read|tick");
  click_title (f, "Total");
  assert_column (f, NAME_CELL, "tick|read|load|parse|draw");
  click_title (f, "Name");
  assert_column (f, NAME_CELL, "draw|load|parse|read|tick");

  search (f, "AD");
  assert_column (f, NAME_CELL, "load|read");
  search (f, "parse");
  g_assert_nonnull (find_text (f, "2 matches, 48 ms"));

  assert_column (f, NAME_CELL, "parse");
  gtk_widget_activate (GTK_WIDGET (find_row (f, 0)));
  g_assert_cmpstr (get_page (f), ==, "timeline");
  g_assert_cmpint (flame_document_get_spot (f->panel->document).event->start_ns, ==, 55 * MS);
  g_assert_cmpfloat (flame_canvas_get_viewport (f->panel->timeline)->span_ns, <, 35 * MS);
}

static void
test_views_share_the_selection (Fixture *f, gconstpointer data)
{
  FlameDigest *digest;
  guint32 node;

  show_scopes (f);
  flame_document_set_search (f->panel->document, "parse");
  activate (f, "view.next-match");
  settle (f);
  gtk_test_accessible_assert_property (f->panel->timeline, GTK_ACCESSIBLE_PROPERTY_LABEL,
                                       "Timeline: parse, 18 ms");
  WAIT_FOR (find_text (f, "Callers") != NULL);

  activate (f, "view.page::graph");
  digest = settle (f);
  node = flame_document_get_node (f->panel->document);
  g_assert_cmpint (digest->graph->nodes[node].total_ns, ==, 18 * MS);

  flame_graph_set_root (find_widget (f, FLAME_TYPE_GRAPH), node);
  g_assert_nonnull (find_text (f, "› load"));
  activate (f, "flame.zoom-out");
  g_assert_null (find_text (f, "› parse"));

  g_signal_emit_by_name (gtk_widget_get_parent (find_text (f, "Bottom-Up")), "clicked");
  settle (f);
  gtk_test_accessible_assert_property (find_widget (f, FLAME_TYPE_GRAPH),
                                       GTK_ACCESSIBLE_PROPERTY_LABEL, "Flame graph: parse, 48 ms");

  activate (f, "view.page::table");
  gtk_test_accessible_assert_state (find_row (f, 0), GTK_ACCESSIBLE_STATE_SELECTED, TRUE);
}

static void
test_range_narrows_the_other_views (Fixture *f, gconstpointer data)
{
  show_scopes (f);
  flame_document_set_range (f->panel->document, &(FlameRange){ 45 * MS, 60 * MS });
  activate (f, "view.page::table");
  settle (f);
  assert_column (f, TOTAL_CELL, "10 ms|5 ms");
  g_assert_nonnull (find_text (f, "only the timeline’s scopes"));

  activate (f, "view.clear-range");
  assert_column (f, NAME_CELL, "parse|draw|load|read|tick");
}

static FlameDigest *
show_workers_with_stalls (Fixture *f)
{
  for (guint32 seed = 1;; seed++)
    {
      g_autoptr (FlameProfile) profile = flame_test_profile_new_random (seed);

      if (profile->n_processes == 3 && profile->processes[2].problem != FLAME_PROBLEM_NONE &&
          profile->threads[0]->n_stalls > 0)
        return show (f, g_steal_pointer (&profile));
    }
}

static void
test_chooses_processes (Fixture *f, gconstpointer data)
{
  FlameDigest *digest = show_workers_with_stalls (f);
  g_autofree char *path = NULL;
  g_autoptr (FlameProfile) saved = NULL;

  g_assert_nonnull (find_text (f, "main + 2 workers"));
  g_assert_nonnull (find_text (f, "was killed by signal 9"));

  activate (f, "chooser.source::workers");
  g_assert_cmpuint (settle (f)->profile->n_processes, ==, 2);
  activate (f, "chooser.source::main");
  activate (f, "chooser.thread::100");
  g_assert_cmpuint (settle (f)->profile->n_threads, ==, 1);

  flame_document_set_baseline (f->panel->document, settle (f)->query.profile);
  digest = settle (f);
  g_assert_cmpint (digest->baseline_totals_ns[0], ==, digest->graph->nodes[0].total_ns);

  path = export_to (f, "main.flame");
  WAIT_FOR (f->n_exports == 1);
  saved = flame_profile_load (path, NULL);
  g_assert_cmpuint (saved->n_threads, ==, 1);
}

static void
test_a_stall_is_one_click_away (Fixture *f, gconstpointer data)
{
  FlameDigest *digest = show_workers_with_stalls (f);
  const FlameCulprit *worst = &g_array_index (digest->culprits, FlameCulprit, 0);
  g_autofree char *sentence = flame_culprit_describe (digest->profile, worst);
  g_autofree char *shown = flame_text_make_printable (sentence);

  activate (f, "view.page::stalls");
  WAIT_FOR (find_row (f, 0) != NULL);
  g_assert_cmpstr (find_row (f, 0)->texts[0], ==, shown);
  gtk_widget_activate (GTK_WIDGET (find_row (f, 0)));

  g_assert_cmpstr (get_page (f), ==, "timeline");
  g_assert_true (flame_digest_find_culprit (digest, flame_document_get_spot (f->panel->document)) ==
                 worst);
  g_assert_cmpfloat (flame_canvas_get_viewport (f->panel->timeline)->span_ns, <,
                     1.1 * flame_event_get_duration (&worst->stall->event));
}

static void
test_shows_a_failed_export (Fixture *f, gconstpointer data)
{
  g_autofree char *path = NULL;

  show_scopes (f);
  path = export_to (f, "missing/profile.flame");
  WAIT_FOR (f->n_exports == 1);
  g_assert_error (f->export_error, FLAME_ERROR, FLAME_ERROR_IO);
  g_assert_nonnull (find_text (f, path));
}

static void
count_opening (GObject *object, GAsyncResult *result, gpointer user_data)
{
  *(int *) user_data = flame_panel_open_finish (result) != NULL;
}

/* Writes a file of @text, and starts to open it; @opened is -1 until that has ended. */
static void
open_text (Fixture *f, const char *name, const char *text, gboolean as_baseline, int *opened)
{
  g_autoptr (GFile) file = g_file_new_build_filename (f->directory, name, NULL);

  *opened = -1;
  g_assert_true (g_file_set_contents (g_file_peek_path (file), text, -1, NULL));
  flame_panel_open_async (f->panel, file, as_baseline, count_opening, opened);
}

static void
test_opens_and_compares_files (Fixture *f, gconstpointer data)
{
  int opened[4];

  open_text (f, "replaced", "other 1\n", FALSE, &opened[0]);
  open_text (f, "after", "slower 3000\nfaster 1000\n", FALSE, &opened[1]);
  open_text (f, "before", "slower 1000\nfaster 2000\ngone 5000\n", TRUE, &opened[2]);
  WAIT_FOR (opened[0] == FALSE && opened[1] == TRUE && opened[2] == TRUE);

  activate (f, "view.page::table");
  g_assert_cmpint (settle (f)->baseline_totals_ns[1], ==, 1 * MS);
  assert_column (f, NAME_CELL, "slower|faster|gone");
  assert_column (f, CHANGE_CELL, "+2 ms|-1 ms|-5 ms");

  open_text (f, "garbage", "\x01\x02", FALSE, &opened[3]);
  WAIT_FOR (opened[3] == FALSE);
  g_assert_nonnull (find_text (f, "garbage"));

  flame_panel_drop_baseline (f->panel);
  settle (f);
  assert_column (f, NAME_CELL, "slower|faster");
}

static void
cancel_job (FlameDocument *document, FlameJob *job)
{
  g_cancellable_cancel (job->monitor.cancellable);
}

static void
test_cancelled_analysis_changes_nothing (Fixture *f, gconstpointer data)
{
  FlameDigest *digest = show_scopes (f);

  g_signal_connect (f->panel->document, "job-started", G_CALLBACK (cancel_job), NULL);
  flame_document_set_range (f->panel->document, &(FlameRange){ 0, MS });
  g_assert_true (settle (f) == digest);
  g_assert_null (flame_query_get_range (flame_document_get_query (f->panel->document)));
}

static void
visit_pages (Fixture *f)
{
  for (guint i = 0; i < G_N_ELEMENTS (pages); i++)
    {
      int width;

      activate (f, pages[i]);
      activate (f, "view.next-match");
      activate (f, "flame.zoom-in");
      settle (f);

      gtk_widget_measure (GTK_WIDGET (f->panel), GTK_ORIENTATION_HORIZONTAL, -1, &width, NULL, NULL,
                          NULL);
      g_assert_cmpint (width, <=, 360);
    }
}

static void
test_any_profile_fits_a_side_bar (Fixture *f, gconstpointer data)
{
  search (f, "a");
  for (guint32 seed = 1; seed <= 4; seed++)
    {
      gtk_window_set_default_size (f->window, seed % 2 ? 360 : 1100, 600);
      show (f, flame_test_profile_new_random (seed));
      visit_pages (f);
    }

  show (f, flame_test_profile_new_large (FLAME_TEST_SHAPE_DEEP, 10000));
  visit_pages (f);
  show (f, flame_test_profile_new_large (FLAME_TEST_SHAPE_NAMES, 10000));
  visit_pages (f);
}

static gboolean
tabs_out (Fixture *f, GtkDirectionType direction)
{
  gtk_widget_grab_focus (GTK_WIDGET (f->panel));
  for (guint i = 0; i < 200; i++)
    if (!gtk_widget_child_focus (GTK_WIDGET (f->panel), direction))
      return TRUE;

  return FALSE;
}

static void
test_never_traps_the_focus (Fixture *f, gconstpointer data)
{
  show_workers_with_stalls (f);
  for (guint i = 0; i < G_N_ELEMENTS (pages); i++)
    {
      activate (f, pages[i]);
      settle (f);
      g_assert_true (tabs_out (f, GTK_DIR_TAB_FORWARD));
      g_assert_true (tabs_out (f, GTK_DIR_TAB_BACKWARD));
    }
}

static void
test_presents_one_window (Fixture *f, gconstpointer data)
{
  GListModel *windows = gtk_window_get_toplevels ();
  GtkWindow *parent = GTK_WINDOW (gtk_window_new ());
  guint n_before = g_list_model_get_n_items (windows);

  gtk_window_present (parent);
  flame_panel_present (parent);
  flame_panel_present (parent);
  g_assert_cmpuint (g_list_model_get_n_items (windows), ==, n_before + 1);
  gtk_window_destroy (parent);
  WAIT_FOR (g_list_model_get_n_items (windows) == n_before - 1);

  flame_panel_present (f->window);
  activate (f, "view.shortcuts");
  g_assert_cmpuint (g_list_model_get_n_items (windows), ==, n_before + 1);
}

static void
test_shows_scopes_samples_or_both (Fixture *f, gconstpointer data)
{
  g_autoptr (FlameBuilder) builder = flame_builder_new ();
  FlameThreadBuilder *thread = flame_builder_add_thread (builder, 1, 1);
  g_autoptr (FlameProfile) plain = flame_test_profile_new ("open 0 50", MS);
  FlameDocument *document = f->panel->document;
  FlameDigest *digest;

  flame_test_add_scopes (builder, thread, "open 0 60");
  flame_test_add_sample (builder, thread, 50 * MS, 50 * MS, FLAME_SAMPLE_COMPUTING,
                         "open: main;open|parse;g_sort;g_merge");
  digest = show (f, flame_builder_build (builder));
  g_assert_cmpuint (digest->table->n_rows, ==, 4);

  /* A run of samples selects its function, in the graph too. */
  flame_document_select_spot (document,
                              (FlameSpot){ &digest->lanes->lanes[1],
                                           flame_series_get (digest->lanes->lanes[1].events, 0) });
  g_assert_cmpuint (digest->graph->nodes[flame_document_get_node (document)].depth, ==, 2);
  WAIT_FOR (find_text (f, "Sampled while computing, last in:\n  g_merge") != NULL);

  activate (f, "view.page::graph");
  flame_document_set_search (document, "g_");
  g_assert_cmpint (settle (f)->matches->total_ns, ==, 50 * MS);
  activate (f, "view.fold-libraries");
  g_assert_cmpuint (settle (f)->table->n_rows, ==, 3);
  activate (f, "view.show::samples");
  g_assert_nonnull (flame_table_find_function (settle (f)->table, "main"));
  activate (f, "view.show::scopes");
  g_assert_cmpuint (settle (f)->table->n_rows, ==, 1);

  activate (f, "view.show::both");
  flame_document_set_baseline (document, plain);
  g_assert_cmpuint (settle (f)->table->n_rows, ==, 1);
  WAIT_FOR (find_text (f, "Only one of the profiles has samples") != NULL);
}

typedef struct
{
  GtkWidget *panel;
  GBytes *picture; /* of the last frame */
  gboolean has_changed;
} Film;

static void
slow_down (GdkFrameClock *clock, Film *film)
{
  gtk_widget_queue_resize (film->panel);
  g_usleep (5000);
}

static void
take_picture (GdkFrameClock *clock, Film *film)
{
  g_autoptr (GdkPaintable) paintable = gtk_widget_paintable_new (film->panel);
  g_autoptr (GBytes) before = film->picture;
  GtkSnapshot *snapshot = gtk_snapshot_new ();
  g_autoptr (GskRenderNode) node = NULL;

  gdk_paintable_snapshot (paintable, snapshot, 1000, 1000);
  node = gtk_snapshot_free_to_node (snapshot);
  film->picture = gsk_render_node_serialize (node);
  if (before != NULL && !g_bytes_equal (before, film->picture))
    {
      g_assert_true (flame_frame_is_reserved (clock));
      film->has_changed = TRUE;
    }
}

/* Every frame is slow here, so a change is never drawn in the frame of its first layout. */
static void
test_draws_a_frame_after_a_long_layout (Fixture *f, gconstpointer data)
{
  GdkFrameClock *clock = gtk_widget_get_frame_clock (GTK_WIDGET (f->window));
  Film film = { GTK_WIDGET (f->panel) };

  g_signal_connect (clock, "before-paint", G_CALLBACK (slow_down), &film);
  g_signal_connect (clock, "after-paint", G_CALLBACK (take_picture), &film);
  for (int i = 0; i < 4; i++)
    {
      settle (f);
      film.has_changed = FALSE;
      gtk_widget_set_visible (f->panel->switcher, i % 2);
      WAIT_FOR (film.has_changed);
    }

  g_signal_handlers_disconnect_by_data (clock, &film);
  g_bytes_unref (film.picture);
}

int
main (int argc, char **argv)
{
  fixture_init_tests (&argc, &argv);

  fixture_add_test ("/panel/shows-scopes-samples-or-both", test_shows_scopes_samples_or_both);
  fixture_add_test ("/panel/says-that-the-profiler-is-off", test_says_that_the_profiler_is_off);
  fixture_add_test ("/panel/says-why-a-view-is-empty", test_says_why_a_view_is_empty);
  fixture_add_test ("/panel/zoom-actions", test_zoom_actions);
  fixture_add_test ("/panel/tooltips", test_tooltips);
  fixture_add_test ("/panel/table-sorts-filters-and-jumps", test_table_sorts_filters_and_jumps);
  fixture_add_test ("/panel/views-share-the-selection", test_views_share_the_selection);
  fixture_add_test ("/panel/range-narrows-the-other-views", test_range_narrows_the_other_views);
  fixture_add_test ("/panel/chooses-processes", test_chooses_processes);
  fixture_add_test ("/panel/a-stall-is-one-click-away", test_a_stall_is_one_click_away);
  fixture_add_test ("/panel/shows-a-failed-export", test_shows_a_failed_export);
  fixture_add_test ("/panel/opens-and-compares-files", test_opens_and_compares_files);
  fixture_add_test ("/panel/cancelled-analysis", test_cancelled_analysis_changes_nothing);
  fixture_add_test ("/panel/any-profile-fits-a-side-bar", test_any_profile_fits_a_side_bar);
  fixture_add_test ("/panel/never-traps-the-focus", test_never_traps_the_focus);
  fixture_add_test ("/panel/draws-a-frame-after-a-long-layout",
                    test_draws_a_frame_after_a_long_layout);
  fixture_add_test ("/panel/presents-one-window", test_presents_one_window);

  return g_test_run ();
}
