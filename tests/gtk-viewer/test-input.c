/* The panel under a real pointer and real keys, which xdotool sends through the X server. */

#include "gtk-viewer/views/flame-graph.h"
#include "tests/gtk-viewer/panel-fixture.h"

#define SCOPES "load 0 40 { read 5 15 { } } draw 50 100 { shape 52 54 { } fill 55 85 { } }"

G_GNUC_PRINTF (1, 2)
static void
xdotool (const char *format, ...)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *line = NULL;
  g_autofree char *command = NULL;
  va_list args;
  int status;

  va_start (args, format);
  line = g_strdup_vprintf (format, args);
  va_end (args);

  command = g_strconcat ("xdotool ", line, NULL);
  g_spawn_command_line_sync (command, NULL, NULL, &status, &error);
  g_assert_no_error (error);
  g_assert_cmpint (status, ==, 0);
}

/* With no window manager, the window lies at the screen's origin. */
static void
point_at (Fixture *f, gpointer widget, graphene_point_t point)
{
  double x;
  double y;

  gtk_native_get_surface_transform (GTK_NATIVE (f->window), &x, &y);
  g_assert_true (gtk_widget_compute_point (widget, GTK_WIDGET (f->window), &point, &point));
  xdotool ("mousemove %d %d", (int) (x + point.x), (int) (y + point.y));
}

static void
click (Fixture *f, GtkWidget *widget)
{
  settle (f);
  point_at (f, widget, GRAPHENE_POINT_INIT (5, 5));
  xdotool ("click 1");
}

static void
focus_window (Fixture *f)
{
  xdotool ("mousemove 1500 900 search --sync --onlyvisible --name 'panel under test' windowfocus");
  WAIT_FOR (gtk_window_is_active (f->window));
}

static gboolean
is_selected (Fixture *f, const char *name)
{
  return g_str_equal (get_selected_name (f), name);
}

static void
test_clicks_record_and_stop (Fixture *f, gconstpointer data)
{
  click (f, f->panel->record_button);
  WAIT_FOR (flame_is_recording ());
  run_scope ("between the clicks");

  click (f, find_text (f, "Stop"));
  WAIT_FOR (!flame_is_recording ());
  WAIT_FOR (find_text (f, "between the clicks"));
}

static void
test_pointer_selects_zooms_and_pans (Fixture *f, gconstpointer data)
{
  FlameTimeline *timeline = f->panel->timeline;
  FlameViewport *viewport = flame_canvas_get_viewport (timeline);
  graphene_point_t point;
  double start_ns;

  show (f, flame_test_profile_new (SCOPES, MS));
  point = locate (f, 70 * MS, 2);
  point_at (f, timeline, point);
  xdotool ("keydown ctrl click 4 keyup ctrl");
  WAIT_FOR (!flame_viewport_shows_all (viewport));
  g_assert_cmpfloat_with_epsilon (locate (f, 70 * MS, 2).x, point.x, 1);

  start_ns = viewport->start_ns;
  xdotool ("mousedown 1 mousemove_relative 40 0 mouseup 1");
  WAIT_FOR (viewport->start_ns < start_ns);

  point_at (f, timeline, locate (f, 65 * MS, 2));
  xdotool ("click --repeat 2 --delay 1 1");
  WAIT_FOR (is_selected (f, "fill") && viewport->span_ns < 35 * MS);
}

static void
test_a_drag_on_the_ruler_selects_a_range (Fixture *f, gconstpointer data)
{
  const FlameQuery *query = flame_document_get_query (f->panel->document);
  float y = 1.5f * flame_canvas_get_row_height (f->panel->timeline);

  show (f, flame_test_profile_new (SCOPES, MS));
  point_at (f, f->panel->timeline, GRAPHENE_POINT_INIT (locate (f, 90 * MS, 0).x, y));
  xdotool ("mousedown 1");
  point_at (f, f->panel->timeline, GRAPHENE_POINT_INIT (locate (f, 45 * MS, 0).x, y));
  xdotool ("mouseup 1");

  WAIT_FOR (flame_query_get_range (query) != NULL);
  g_assert_cmpfloat_with_epsilon (query->range.start_ns, 45 * MS, MS);
  g_assert_cmpfloat_with_epsilon (query->range.end_ns, 90 * MS, MS);
  g_assert_null (flame_table_find (settle (f)->table, "load"));
}

static void
test_keys_reach_everything (Fixture *f, gconstpointer data)
{
  FlameViewport *viewport = flame_canvas_get_viewport (f->panel->timeline);

  show (f, flame_test_profile_new (SCOPES, MS));
  focus_window (f);
  gtk_widget_grab_focus (GTK_WIDGET (f->panel));

  xdotool ("key Down Down Left f");
  WAIT_FOR (is_selected (f, "shape") && viewport->span_ns < 3 * MS);
  xdotool ("key 0 w d");
  WAIT_FOR (viewport->span_ns > 60 * MS && viewport->start_ns > 20 * MS);

  xdotool ("key ctrl+f r e a");
  WAIT_FOR (g_strcmp0 (settle (f)->query.search, "rea") == 0 && find_text (f, "1 match, 10 ms"));
  xdotool ("key Return Escape alt+2 Up Return");
  WAIT_FOR (is_selected (f, "load") && find_text (f, "› load"));

  xdotool ("key alt+3");
  WAIT_FOR (g_str_equal (get_page (f), "table"));
  settle (f);
  xdotool ("key End Up Return");
  WAIT_FOR (g_str_equal (get_page (f), "timeline"));
  g_assert_cmpstr (get_selected_name (f), ==, "read");
}

static void
test_the_table_scrolls_selects_and_sorts (Fixture *f, gconstpointer data)
{
  FlameDocument *document = f->panel->document;
  FlameDigest *digest = show (f, flame_test_profile_new_large (FLAME_TEST_SHAPE_NAMES, 5000));
  guint32 last = flame_table_model_get_name (&digest->model, 4999);
  GtkWidget *title;
  int width;

  focus_window (f);
  activate (f, "view.page::table");
  xdotool ("key End");
  WAIT_FOR (find_row (f, 4990) != NULL && flame_document_get_name (document) == last);
  g_assert_true (gtk_widget_is_focus (GTK_WIDGET (find_row (f, 4999))));
  g_assert_null (find_row (f, 1));

  click (f, GTK_WIDGET (find_row (f, 4990)));
  WAIT_FOR (flame_document_get_name (document) ==
            flame_table_model_get_name (&digest->model, 4990));
  xdotool ("key ctrl+space");
  WAIT_FOR (!flame_document_has_selection (document));

  xdotool ("key a a s");
  WAIT_FOR (find_text (f, "Name ▾"));

  settle (f);
  title = gtk_widget_get_parent (find_text (f, "Name ▾"));
  width = gtk_widget_get_width (title);
  point_at (f, gtk_widget_get_next_sibling (title), GRAPHENE_POINT_INIT (0, 5));
  xdotool ("mousedown 1 mousemove_relative 50 0 mouseup 1");
  WAIT_FOR (gtk_widget_get_width (title) >= width + 50);
}

static void
test_leaves_keys_alone_without_the_focus (Fixture *f, gconstpointer data)
{
  GtkWidget *entry = gtk_entry_new ();

  gtk_window_set_child (f->window, NULL);
  f->panel = FLAME_PANEL (flame_panel_new ());
  gtk_window_set_child (
      f->window, g_object_new (GTK_TYPE_PANED, "start-child", entry, "end-child", f->panel, NULL));
  settle (f);
  focus_window (f);
  gtk_widget_grab_focus (entry);

  xdotool ("key ctrl+r ctrl+f alt+2 w s");
  WAIT_FOR (g_str_equal (gtk_editable_get_text (GTK_EDITABLE (entry)), "ws"));
  g_assert_false (flame_live_is_recording (f->panel->live));
  g_assert_cmpstr (get_page (f), ==, "summary");

  gtk_widget_grab_focus (GTK_WIDGET (f->panel));
  xdotool ("key ctrl+r");
  WAIT_FOR (flame_is_recording ());
}

static void
on_pasted (GObject *clipboard, GAsyncResult *result, gpointer text)
{
  *(char **) text = gdk_clipboard_read_text_finish (GDK_CLIPBOARD (clipboard), result, NULL);
}

static void
choose_from_menu (Fixture *f, const char *item)
{
  WAIT_FOR (find_text (f, item));
  g_assert_true (gtk_widget_activate (gtk_widget_get_parent (find_text (f, item))));
  WAIT_FOR (find_text (f, item) == NULL);
}

static void
test_the_menu_acts_on_what_it_was_opened_on (Fixture *f, gconstpointer data)
{
  g_autofree char *copied = NULL;

  show (f, flame_test_profile_new (SCOPES, MS));
  activate (f, "view.page::graph");
  settle (f);
  point_at (f, find_widget (f, FLAME_TYPE_GRAPH), locate (f, 10 * MS, 1));
  xdotool ("click 3");
  choose_from_menu (f, "Copy Name");
  gdk_clipboard_read_text_async (gtk_widget_get_clipboard (GTK_WIDGET (f->panel)), NULL, on_pasted,
                                 &copied);
  WAIT_FOR (copied != NULL);
  g_assert_cmpstr (copied, ==, "fill");

  focus_window (f);
  xdotool ("key Menu");
  choose_from_menu (f, "Zoom to Selection");
  g_assert_cmpuint (flame_graph_get_root (find_widget (f, FLAME_TYPE_GRAPH)), ==,
                    flame_document_get_node (f->panel->document));

  activate (f, "view.page::table");
  WAIT_FOR (find_row (f, 0));
  focus_window (f);
  xdotool ("key shift+F10");
  choose_from_menu (f, "Show Callers");
  WAIT_FOR (GTK_IS_LIST_BOX_ROW (gtk_window_get_focus (f->window)));
  xdotool ("key Return");
  WAIT_FOR (is_selected (f, "draw"));
}

static void
test_the_details_can_be_resized (Fixture *f, gconstpointer data)
{
  GtkWidget *details = GTK_WIDGET (f->panel->details);
  int width;

  show (f, flame_test_profile_new (SCOPES, MS));
  settle (f);
  width = gtk_widget_get_width (details);
  point_at (f, details, GRAPHENE_POINT_INIT (1, 200));
  xdotool ("mousedown 1 mousemove_relative -- -100 0 mouseup 1");
  WAIT_FOR (gtk_widget_get_width (details) == width + 100);

  focus_window (f);
  g_assert_true (gtk_widget_grab_focus (gtk_widget_get_next_sibling (details)));
  xdotool ("key Right");
  WAIT_FOR (gtk_widget_get_width (details) < width + 100);
}

int
main (int argc, char **argv)
{
  fixture_init_tests (&argc, &argv);
  g_object_set (gtk_settings_get_default (), "gtk-double-click-time", 20000, NULL);

  fixture_add_test ("/input/clicks-record-and-stop", test_clicks_record_and_stop);
  fixture_add_test ("/input/pointer-selects-zooms-and-pans", test_pointer_selects_zooms_and_pans);
  fixture_add_test ("/input/ruler-selects-a-range", test_a_drag_on_the_ruler_selects_a_range);
  fixture_add_test ("/input/keys-reach-everything", test_keys_reach_everything);
  fixture_add_test ("/input/table-scrolls-selects-and-sorts",
                    test_the_table_scrolls_selects_and_sorts);
  fixture_add_test ("/input/leaves-keys-alone", test_leaves_keys_alone_without_the_focus);
  fixture_add_test ("/input/context-menu", test_the_menu_acts_on_what_it_was_opened_on);
  fixture_add_test ("/input/details-can-be-resized", test_the_details_can_be_resized);

  return g_test_run ();
}
