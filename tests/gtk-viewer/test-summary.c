/* Findings, frames and spans in the panel. */

#include "gtk-viewer/views/flame-list.h"
#include "tests/gtk-viewer/panel-fixture.h"

#define N_FRAMES 12
#define FRAMES_PER_LATE 4

static gint64
get_frame_start (guint index)
{
  return (100 + 40 * (gint64) index) * MS;
}

static void
add_event (FlameBuilder *builder,
           FlameThreadBuilder *thread,
           FlameTrackKind kind,
           const char *name,
           FlameEvent event)
{
  event.id = flame_builder_add_label (builder, name, NULL, 0, 0);
  flame_thread_builder_add_event (thread, kind, &event);
}

/* Frames 0, 4 and 8 are late, and take 20, 24 and 28 ms. */
static FlameDigest *
show_frames (Fixture *f)
{
  g_autoptr (FlameBuilder) builder = flame_builder_new ();
  FlameThreadBuilder *thread = flame_builder_add_thread (builder, 1, 1);

  flame_thread_builder_get_info (thread)->is_main = TRUE;
  flame_test_add_scopes (builder, thread, "open 0 60");
  add_event (builder, thread, FLAME_TRACK_SPANS, "download", (FlameEvent){ 10 * MS, 30 * MS });
  add_event (builder, thread, FLAME_TRACK_SPANS, "download", (FlameEvent){ 20 * MS, 90 * MS });

  for (guint i = 0; i < N_FRAMES; i++)
    {
      gboolean is_late = i % FRAMES_PER_LATE == 0;
      gint64 start_ns = get_frame_start (i);
      gint64 duration_ns = (is_late ? 20 + i : 2) * MS;

      add_event (
          builder, thread, FLAME_TRACK_FRAMES, "frame",
          (FlameEvent){ start_ns, start_ns + duration_ns, .interval_ns = FLAME_NS_PER_S / 60 });
      flame_test_add_sample (builder, thread, start_ns + MS, duration_ns, FLAME_SAMPLE_COMPUTING,
                             is_late ? ": draw;draw_gutter" : ": draw;draw_cursor");
    }

  return show (f, flame_builder_build (builder));
}

static gint64
get_selected_start (Fixture *f)
{
  return flame_document_get_spot (f->panel->document).event->start_ns;
}

static void
open_finding (Fixture *f)
{
  show_frames (f);
  activate (f, "view.page::summary");
  WAIT_FOR (find_row (f, 0) != NULL);
  g_assert_cmpstr (find_row (f, 0)->texts[0], ==,
                   "3 late frames, 72 ms in all, worst 28 ms: 100% in draw_gutter ← draw");
  gtk_widget_activate (GTK_WIDGET (find_row (f, 0)));
}

static void
test_a_finding_opens_its_graph (Fixture *f, gconstpointer data)
{
  open_finding (f);
  g_assert_cmpint (flame_table_find_function (settle (f)->table, "draw")->total_ns, ==, 72 * MS);
  g_assert_null (flame_table_find (settle (f)->table, "open"));
  g_assert_cmpstr (get_page (f), ==, "graph");
  g_assert_cmpstr (get_selected_name (f), ==, "draw_gutter");

  activate (f, "view.back");
  g_assert_nonnull (flame_table_find (settle (f)->table, "open"));
  g_assert_cmpstr (get_page (f), ==, "summary");
}

static void
test_steps_through_occurrences (Fixture *f, gconstpointer data)
{
  static const guint frames[] = { 8, 0, 4 };

  open_finding (f);
  for (guint i = 0; i < G_N_ELEMENTS (frames); i++)
    {
      settle (f);
      activate (f, "view.next-occurrence");
      g_assert_cmpstr (get_page (f), ==, "timeline");
      g_assert_cmpint (get_selected_start (f), ==, get_frame_start (frames[i]));
    }
}

static void
on_text_read (GObject *clipboard, GAsyncResult *result, gpointer text)
{
  *(char **) text = gdk_clipboard_read_text_finish (GDK_CLIPBOARD (clipboard), result, NULL);
}

static void
test_copies_a_finding (Fixture *f, gconstpointer data)
{
  g_autofree char *text = NULL;

  open_finding (f);
  settle (f);
  activate (f, "view.copy-subject");
  WAIT_FOR (find_text (f, "Copied") != NULL);
  gdk_clipboard_read_text_async (gtk_widget_get_clipboard (GTK_WIDGET (f->panel)), NULL,
                                 on_text_read, &text);
  WAIT_FOR (text != NULL);
  g_assert_true (
      g_pattern_match_simple ("3 late frames*Where the time went:*100%*draw_gutter\n", text));
}

static void
test_a_frame_narrows_the_other_views (Fixture *f, gconstpointer data)
{
  FlameCanvas *chart;
  FlameDigest *digest;

  show_frames (f);
  activate (f, "view.page::frames");
  digest = settle (f);
  chart = find_widget (f, FLAME_TYPE_CANVAS);

  /* The first move selects the worst. */
  FLAME_CANVAS_GET_CLASS (chart)->move (chart, digest, FLAME_MOVE_NEXT);
  digest = settle (f);
  g_assert_cmpint (flame_table_find_function (digest->table, "draw")->total_ns, ==, 28 * MS);
  g_assert_cmpint (digest->summary->frames.count, ==, 1);

  FLAME_CANVAS_GET_CLASS (chart)->move (chart, digest, FLAME_MOVE_NEXT);
  digest = settle (f);
  g_assert_null (flame_table_find_function (digest->table, "draw_gutter"));
  g_assert_cmpuint (digest->summary->n_findings, ==, 0);
}

static void
test_the_table_has_spans (Fixture *f, gconstpointer data)
{
  show_frames (f);
  activate (f, "view.page::table");
  flame_document_set_search (f->panel->document, "down");
  g_assert_cmpuint (settle (f)->model.lines->len, ==, 1);
  WAIT_FOR (find_row (f, 0) != NULL);
  g_assert_cmpstr (find_row (f, 0)->texts[0], ==, "download");

  gtk_widget_activate (GTK_WIDGET (find_row (f, 0)));
  g_assert_cmpstr (get_page (f), ==, "timeline");
  g_assert_cmpint (get_selected_start (f), ==, 20 * MS);
}

int
main (int argc, char **argv)
{
  fixture_init_tests (&argc, &argv);

  fixture_add_test ("/summary/a-finding-opens-its-graph", test_a_finding_opens_its_graph);
  fixture_add_test ("/summary/steps-through-occurrences", test_steps_through_occurrences);
  fixture_add_test ("/summary/copies-a-finding", test_copies_a_finding);
  fixture_add_test ("/summary/a-frame-narrows-the-other-views",
                    test_a_frame_narrows_the_other_views);
  fixture_add_test ("/summary/the-table-has-spans", test_the_table_has_spans);

  return g_test_run ();
}
