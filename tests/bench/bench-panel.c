/* What the panel costs with 1,000,000 scopes, beside the same with 10,000. Times are CPU time. */

#include <math.h>
#include <time.h>

#include "gtk-viewer/layout/flame-timeline-layout.h"
#include "tests/gtk-viewer/panel-fixture.h"

#define N_SIZES 2
#define N_ROUNDS 5
#define N_ZOOM_STEPS 40
#define ZOOM_DEPTH 1000.0 /* from everything to a thousandth of it */
#define N_HOVERS 100000
#define N_REFRESHES 21
#define SCOPES_PER_REFRESH 1000
#define LIVE_SECONDS 3

static const guint sizes[N_SIZES] = { 10000, 1000000 };

typedef struct
{
  double frames_ms[N_ZOOM_STEPS]; /* each step's best round, since noise only adds */
  double snapshots_ms[N_ZOOM_STEPS];
  double hover_ns;
  double refresh_ms;
} Result;

static double
now_ms (void)
{
  struct timespec now;

  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static void
keep_best (double *best, double value)
{
  *best = *best > 0 ? MIN (*best, value) : value;
}

static int
compare_doubles (const void *a, const void *b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

static double
get_quantile (double *values, guint n_values, double quantile)
{
  qsort (values, n_values, sizeof *values, compare_doubles);
  return values[lround (quantile * (n_values - 1))];
}

static double
time_snapshot (GtkWidget *widget)
{
  double start_ms = now_ms ();
  GtkSnapshot *snapshot = gtk_snapshot_new ();

  GTK_WIDGET_GET_CLASS (widget)->snapshot (widget, snapshot);
  gsk_render_node_unref (gtk_snapshot_free_to_node (snapshot));
  return now_ms () - start_ms;
}

static void
set_true (gboolean *flag)
{
  *flag = TRUE;
}

static double
time_frame (GtkWidget *widget)
{
  GdkFrameClock *clock = gtk_widget_get_frame_clock (widget);
  gboolean painted = FALSE;
  gulong id = g_signal_connect_swapped (clock, "after-paint", G_CALLBACK (set_true), &painted);
  double start_ms = now_ms ();

  gtk_widget_queue_draw (widget);
  while (!painted)
    g_main_context_iteration (NULL, TRUE);

  g_signal_handler_disconnect (clock, id);
  return now_ms () - start_ms;
}

static void
measure_zoom (Fixture *f, Result *result)
{
  FlameViewport *viewport = flame_canvas_get_viewport (f->panel->timeline);

  for (guint step = 0; step < N_ZOOM_STEPS; step++)
    {
      keep_best (&result->frames_ms[step], time_frame (GTK_WIDGET (f->panel->timeline)));
      flame_viewport_zoom (viewport, pow (ZOOM_DEPTH, 1.0 / N_ZOOM_STEPS), viewport->width * 0.4);
    }

  flame_viewport_reset (viewport);
  for (guint step = 0; step < N_ZOOM_STEPS; step++)
    {
      keep_best (&result->snapshots_ms[step], time_snapshot (GTK_WIDGET (f->panel->timeline)));
      flame_viewport_zoom (viewport, pow (ZOOM_DEPTH, 1.0 / N_ZOOM_STEPS), viewport->width * 0.4);
    }
}

static double
time_hover (FlameLanes *lanes)
{
  double start_ms = now_ms ();
  FlameViewport viewport;
  guint n_hits = 0;

  flame_viewport_init (&viewport, lanes->extent, 1000);
  for (guint i = 0; i < N_HOVERS; i++)
    n_hits += flame_lane_pick (&lanes->lanes[flame_lanes_find_row (lanes, i % lanes->n_rows)],
                               &viewport, i * 617 % 1000) != NULL;

  g_assert_cmpuint (n_hits, >, 0);
  return (now_ms () - start_ms) * 1e6 / N_HOVERS;
}

static void
record_scopes (guint n_scopes)
{
  for (guint i = 0; i < n_scopes / 2; i++)
    {
      FLAME_SCOPE ("outer");
      FLAME_SCOPE ("inner");
    }
}

static void
restart_with (guint n_scopes)
{
  flame_request_clear ();
  flame_request_start ();
  flame_apply_requests ();
  record_scopes (n_scopes);
}

/* What the other thread does for one live update, with a search open. */
static double
time_refresh (guint n_scopes)
{
  g_autoptr (FlameDigest) digest = NULL;
  double times_ms[N_REFRESHES];

  restart_with (n_scopes);
  for (guint i = 0; i < N_REFRESHES; i++)
    {
      g_autoptr (FlameDigest) previous = digest;
      g_autoptr (FlameProfile) profile = NULL;
      char search[] = "inner";
      double start_ms;

      record_scopes (SCOPES_PER_REFRESH);
      start_ms = now_ms ();
      profile = flame_collect ();
      digest = flame_digest_new (
          &(FlameQuery){ .profile = profile, .growing = TRUE, .search = search }, previous);
      times_ms[i] = now_ms () - start_ms;
    }

  g_assert_cmpuint (digest->lanes->n_scopes, >=, n_scopes);
  return get_quantile (times_ms, N_REFRESHES, 0.5);
}

static gboolean
work (gpointer user_data)
{
  record_scopes (20);
  return G_SOURCE_CONTINUE;
}

/* The main thread's CPU time, in percent of the time that passes. */
static double
measure_live (Fixture *f, const char *page, gboolean is_visible)
{
  gint64 end_us;
  double start_ms;

  activate (f, page);
  settle (f);
  gtk_widget_set_visible (GTK_WIDGET (f->panel), is_visible);
  settle (f);

  end_us = g_get_monotonic_time () + LIVE_SECONDS * G_USEC_PER_SEC;
  start_ms = now_ms ();
  while (g_get_monotonic_time () < end_us)
    g_main_context_iteration (NULL, TRUE);

  gtk_widget_set_visible (GTK_WIDGET (f->panel), TRUE);
  return (now_ms () - start_ms) / (LIVE_SECONDS * 10);
}

static void
print_live (Fixture *f)
{
  static const char *const pages[] = { "timeline", "graph", "table" };
  guint source = g_timeout_add (20, work, NULL);

  flame_panel_set_profile (f->panel, NULL);
  restart_with (sizes[N_SIZES - 1]);
  WAIT_FOR (settle (f) != NULL && settle (f)->lanes->n_scopes >= sizes[N_SIZES - 1]);

  g_print ("\n| live, 1,000,000 scopes | main thread, hidden | open | the panel's share |\n"
           "| --- | --- | --- | --- |\n");
  for (guint i = 0; i < G_N_ELEMENTS (pages); i++)
    {
      g_autofree char *action = g_strconcat ("view.page::", pages[i], NULL);
      double hidden = measure_live (f, action, FALSE);
      double open = measure_live (f, action, TRUE);

      g_print ("| %s | %.2f%% | %.2f%% | %.2f%% |\n", pages[i], hidden, open, open - hidden);
    }

  g_source_remove (source);
}

static void
print_row (const char *title, double small, double large)
{
  g_print ("| %s | %.2f | %.2f | %.2f |\n", title, small, large, large / small);
}

static void
print_steps (const char *title, double *small, double *large, double quantile)
{
  print_row (title, get_quantile (small, N_ZOOM_STEPS, quantile),
             get_quantile (large, N_ZOOM_STEPS, quantile));
}

int
main (int argc, char **argv)
{
  FlameProfile *profiles[N_SIZES];
  Result results[N_SIZES] = { 0 };
  Fixture fixture = { NULL };

  gtk_init ();
  fixture_set_up (&fixture, NULL);

  for (guint i = 0; i < N_SIZES; i++)
    profiles[i] = flame_test_profile_new_large (FLAME_TEST_SHAPE_TYPICAL, sizes[i]);

  for (guint n = 0; n < N_ROUNDS * N_SIZES; n++)
    {
      FlameDigest *digest = show (&fixture, g_object_ref (profiles[n % N_SIZES]));

      measure_zoom (&fixture, &results[n % N_SIZES]);
      keep_best (&results[n % N_SIZES].hover_ns, time_hover (digest->lanes));
    }

  for (guint i = 0; i < N_SIZES; i++)
    {
      results[i].refresh_ms = time_refresh (sizes[i]);
      g_object_unref (profiles[i]);
    }

  g_print ("| timeline | 10,000 scopes | 1,000,000 scopes | ratio |\n| --- | --- | --- | --- |\n");
  print_steps ("frame while zooming, median (ms)", results[0].frames_ms, results[1].frames_ms, 0.5);
  print_steps ("the same, worst step", results[0].frames_ms, results[1].frames_ms, 1);
  print_steps ("layout and snapshot, median (ms)", results[0].snapshots_ms, results[1].snapshots_ms,
               0.5);
  print_steps ("the same, worst step", results[0].snapshots_ms, results[1].snapshots_ms, 1);
  print_row ("hover (ns)", results[0].hover_ns, results[1].hover_ns);
  print_row ("live refresh with 1,000 new scopes (ms)", results[0].refresh_ms,
             results[1].refresh_ms);

  print_live (&fixture);
  fixture_tear_down (&fixture, NULL);
  return EXIT_SUCCESS;
}
