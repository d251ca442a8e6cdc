#include "tests/gtk-viewer/panel-fixture.h"

#include <glib/gstdio.h>

static GThread *main_thread;

void
fixture_init_tests (int *argc, char ***argv)
{
  g_test_init (argc, argv, NULL);
  gtk_init ();
  g_object_set (gtk_settings_get_default (), "gtk-enable-animations", FALSE, "gtk-cursor-blink",
                FALSE, NULL);
}

void
fixture_add_test (const char *path, FixtureFunc func)
{
  g_test_add (path, Fixture, NULL, fixture_set_up, func, fixture_tear_down);
}

void
iterate_until (gint64 deadline_us, const char *condition)
{
  if (g_get_monotonic_time () > deadline_us)
    g_error ("Gave up waiting at %s", condition);
  if (!g_main_context_iteration (NULL, FALSE))
    g_usleep (1000);
}

static void
on_exported (Fixture *fixture, const char *path, const GError *error)
{
  g_assert_true (g_str_has_prefix (path, fixture->directory));
  g_clear_error (&fixture->export_error);
  fixture->export_error = error != NULL ? g_error_copy (error) : NULL;
  fixture->n_exports++;
}

void
fixture_open (Fixture *fixture)
{
  main_thread = g_thread_self ();
  fixture->directory = g_dir_make_tmp ("flame-panel-XXXXXX", NULL);
  fixture->panel = FLAME_PANEL (flame_panel_new ());
  g_signal_connect_swapped (fixture->panel, "exported", G_CALLBACK (on_exported), fixture);

  fixture->window = GTK_WINDOW (gtk_window_new ());
  gtk_window_set_title (fixture->window, "panel under test");
  gtk_window_set_default_size (fixture->window, 1100, 600);
  gtk_window_set_child (fixture->window, GTK_WIDGET (fixture->panel));
  gtk_window_present (fixture->window);
}

void
fixture_set_up (Fixture *fixture, gconstpointer data)
{
  fixture_open (fixture);
  gtk_stack_set_visible_child_name (fixture->panel->stack, "timeline");
  settle (fixture);
}

static GtkWidget *
get_next (GtkWidget *widget, gpointer top)
{
  if (gtk_widget_get_first_child (widget) != NULL)
    return gtk_widget_get_first_child (widget);

  while (widget != top && gtk_widget_get_next_sibling (widget) == NULL)
    widget = gtk_widget_get_parent (widget);
  return widget != top ? gtk_widget_get_next_sibling (widget) : NULL;
}

static void
count_down (gpointer counter, GObject *gone)
{
  if (GTK_IS_WIDGET (gone))
    g_assert_true (g_thread_self () == main_thread);
  g_atomic_int_add ((int *) counter, -1);
}

static void
count_in (gpointer object, int *n_alive)
{
  g_atomic_int_inc (n_alive);
  g_object_weak_ref (object, count_down, n_alive);
}

void
remove_directory (const char *directory)
{
  g_autoptr (GDir) dir = g_dir_open (directory, 0, NULL);

  for (const char *name; (name = g_dir_read_name (dir)) != NULL;)
    {
      g_autofree char *path = g_build_filename (directory, name, NULL);

      g_assert_no_errno (g_unlink (path));
    }

  g_assert_no_errno (g_rmdir (directory));
}

void
fixture_close (Fixture *fixture)
{
  FlameProfile *profile = flame_document_get_query (fixture->panel->document)->profile;
  int n_alive = 0;

  for (GtkWidget *w = GTK_WIDGET (fixture->panel); w != NULL; w = get_next (w, fixture->panel))
    if (g_str_has_prefix (G_OBJECT_TYPE_NAME (w), "Flame"))
      count_in (w, &n_alive);

  count_in (fixture->panel->document, &n_alive);
  if (profile != NULL && !fixture->panel->is_live)
    count_in (profile, &n_alive);

  gtk_window_destroy (fixture->window);
  WAIT_FOR (g_atomic_int_get (&n_alive) == 0);

  remove_directory (fixture->directory);
  g_free (fixture->directory);
  g_clear_error (&fixture->export_error);
}

void
fixture_tear_down (Fixture *fixture, gconstpointer data)
{
  fixture_close (fixture);
  flame_request_stop ();
  flame_request_clear ();
  flame_apply_requests ();
}

static void
set_true (gboolean *flag)
{
  *flag = TRUE;
}

FlameDigest *
settle (Fixture *fixture)
{
  GdkFrameClock *clock = gtk_widget_get_frame_clock (GTK_WIDGET (fixture->window));
  gboolean painted = FALSE;
  gulong handler;

  WAIT_FOR (!flame_document_is_busy (fixture->panel->document));

  handler = g_signal_connect_swapped (clock, "after-paint", G_CALLBACK (set_true), &painted);
  gtk_widget_queue_draw (GTK_WIDGET (fixture->panel));
  WAIT_FOR (painted);
  g_signal_handler_disconnect (clock, handler);

  return flame_document_get_digest (fixture->panel->document);
}

FlameDigest *
show (Fixture *fixture, FlameProfile *profile)
{
  flame_panel_set_profile (fixture->panel, profile);
  g_object_unref (profile);
  return settle (fixture);
}

void
activate (Fixture *fixture, const char *detailed_action)
{
  g_autoptr (GVariant) target = NULL;
  g_autofree char *name = NULL;

  g_assert_true (g_action_parse_detailed_name (detailed_action, &name, &target, NULL));
  g_assert_true (
      gtk_widget_activate_action_variant (GTK_WIDGET (fixture->panel->status_bar), name, target));
}

char *
export_to (Fixture *fixture, const char *name)
{
  char *path = g_build_filename (fixture->directory, name, NULL);

  gtk_widget_activate_action (GTK_WIDGET (fixture->panel), "flame.export-to", "s", path);
  return path;
}

gpointer
find_widget (Fixture *fixture, GType type)
{
  for (GtkWidget *w = GTK_WIDGET (fixture->panel); w != NULL; w = get_next (w, fixture->panel))
    if (gtk_widget_get_mapped (w) && G_TYPE_CHECK_INSTANCE_TYPE (w, type))
      return w;

  return NULL;
}

FlameListRow *
find_row (Fixture *fixture, guint position)
{
  for (GtkWidget *w = GTK_WIDGET (fixture->panel); w != NULL; w = get_next (w, fixture->panel))
    if (FLAME_IS_LIST_ROW (w) && gtk_widget_get_mapped (w) &&
        FLAME_LIST_ROW (w)->position == position && !FLAME_LIST_ROW (w)->is_stale)
      return FLAME_LIST_ROW (w);

  return NULL;
}

GtkWidget *
find_text (Fixture *fixture, const char *text)
{
  for (GtkWidget *w = GTK_WIDGET (fixture->panel); w != NULL; w = get_next (w, fixture->panel))
    {
      const char *shown = GTK_IS_LABEL (w) ? gtk_label_get_text (GTK_LABEL (w)) : NULL;

      if (shown != NULL && gtk_widget_get_mapped (w) && strstr (shown, text) != NULL)
        return w;
    }

  return NULL;
}

const char *
get_selected_name (Fixture *fixture)
{
  FlameDocument *document = fixture->panel->document;

  return flame_profile_get_name_label (flame_document_get_digest (document)->profile,
                                       flame_document_get_name (document))
      ->name;
}

const char *
get_page (Fixture *fixture)
{
  return gtk_stack_get_visible_child_name (fixture->panel->stack);
}

graphene_point_t
locate (Fixture *fixture, gint64 time_ns, guint row)
{
  FlameCanvas *canvas = find_widget (fixture, FLAME_TYPE_CANVAS);
  FlameBand band = flame_canvas_get_band (canvas, row, 1);

  return GRAPHENE_POINT_INIT (flame_canvas_get_gutter (canvas) +
                                  flame_viewport_get_x (band.viewport, time_ns),
                              band.y + band.height / 2);
}

void
run_scope (const char *name)
{
  FLAME_SCOPE_DYNAMIC (name);

  g_usleep (2000);
}
