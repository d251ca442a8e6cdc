/* What the panel costs with 1,000,000 scopes, beside the same with 10,000, and for how long it
 * keeps its host's main loop from turning. Times are CPU time. */

#include <math.h>
#include <time.h>

#include "gtk-viewer/layout/flame-timeline-layout.h"
#include "gtk-viewer/views/flame-list.h"
#include "tests/gtk-viewer/panel-fixture.h"

#define N_SIZES 2
#define N_ROUNDS 5
#define N_ZOOM_STEPS 40
#define ZOOM_DEPTH 1000.0 /* from everything to a thousandth of it */
#define N_HOVERS 100000
#define N_REFRESHES 21
#define SCOPES_PER_REFRESH 1000
#define LIVE_SECONDS 3
#define N_OWN_NAMES 300
#define N_WORKERS 5 /* one process cannot hold 200,000 names */
#define NAMES_PER_WORKER 40000
#define N_STALLS 128
#define STALL_MS 55
#define N_CAUSES 16
#define N_FRAMES 3000
#define FRAMES_PER_LATE 50
#define LATE_FRAME_MS 20
#define N_LIVE_UPDATES 5
#define N_FUNCTIONS 5000
#define SAMPLES_PER_STACK 10
#define STACK_DEPTH 100
#define STACKS_PER_TRUNK 100
#define OWN_FRAMES 10 /* of a stack, on average */
#define QUIET_MS 200  /* an update has ended once this has passed with no new digest */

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
  static const char *const pages[] = { "summary", "timeline", "graph", "table" };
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

typedef struct
{
  Fixture fixture;
  guint n_digests;
  double worst_ms;
} Host;

/* Gives each name a new total, so that every figure and the order of the table change. */
static void
record_names (guint first, guint n_names)
{
  for (guint i = first; i < first + n_names; i++)
    {
      char name[32];

      g_snprintf (name, sizeof name, "function_number_%u", i);
      FLAME_SCOPE_DYNAMIC (name);
      if (g_random_int_range (0, n_names / 30) == 0)
        g_usleep (g_random_int_range (100, 2000));
    }
}

static gboolean
stall (gpointer n_stalls)
{
  g_autofree char *cause = g_strdup_printf ("wait_for_disk_%u", *(guint *) n_stalls % N_CAUSES);
  FLAME_SCOPE ("handle_a_request_from_the_network");
  FLAME_SCOPE ("load_the_document_and_all_of_its_attachments");
  FLAME_SCOPE_DYNAMIC (cause);

  g_usleep (STALL_MS * 1000);
  ++*(guint *) n_stalls;
  return G_SOURCE_REMOVE;
}

static void
record_stalls (void)
{
  for (guint i = 0, n_stalls = 0; i < N_STALLS; i++)
    {
      g_timeout_add (5, stall, &n_stalls);
      while (n_stalls == i)
        g_main_context_iteration (NULL, TRUE);
    }
}

static void
record_frames (guint n_frames)
{
  for (guint i = 1; i <= n_frames; i++)
    {
      flame_frame_begin ();
      if (i % FRAMES_PER_LATE == 0)
        {
          FLAME_SCOPE ("draw_slowly");

          g_usleep (LATE_FRAME_MS * 1000);
        }
      flame_frame_end ();
      g_main_context_iteration (NULL, FALSE);
    }
}

/* Turns the loop until the panel has shown @n_digests more digests and has had time to draw. The
 * first iteration is charged with all that the thread has done since @start_ms. */
static void
time_iterations (Host *host, double start_ms, guint n_digests)
{
  gint64 end_us = g_get_monotonic_time () + QUIET_MS * 1000;

  for (n_digests += host->n_digests; g_get_monotonic_time () < end_us; start_ms = now_ms ())
    {
      gboolean is_waiting = host->n_digests < n_digests;

      if (!g_main_context_iteration (NULL, FALSE))
        g_usleep (500);
      host->worst_ms = MAX (host->worst_ms, now_ms () - start_ms);
      if (is_waiting)
        end_us = g_get_monotonic_time () + QUIET_MS * 1000;
    }
}

static void
print_worst (Host *host)
{
  g_print (" %.1f |", host->worst_ms);
  host->worst_ms = 0;
}

static void
time_updates (Host *host)
{
  for (guint i = 0; i < N_LIVE_UPDATES; i++)
    {
      record_frames (FRAMES_PER_LATE);
      record_names (0, N_OWN_NAMES);
      time_iterations (host, now_ms (), 1);
    }
}

/* Scrolls a list by a little and by a lot; zooms anything else. */
static void
time_moves (Host *host)
{
  GtkScrollable *list = find_widget (&host->fixture, FLAME_TYPE_LIST);

  for (int pixels = 40; pixels < 3000; pixels *= 4)
    {
      double start_ms = now_ms ();

      if (list != NULL)
        gtk_adjustment_set_value (gtk_scrollable_get_vadjustment (list), pixels);
      else
        activate (&host->fixture, "flame.zoom-in");
      time_iterations (host, start_ms, 0);
    }
}

static void
count_digest (Host *host)
{
  host->n_digests++;
}

/* Opens the first finding, steps to three of its occurrences, and goes back. */
static void
time_finding (Host *host)
{
  static const char *const actions[] = { "view.next-occurrence", "view.next-occurrence",
                                         "view.previous-occurrence", "view.back" };
  FlameDocument *document = host->fixture.panel->document;
  double start_ms = now_ms ();

  flame_document_open_finding (document,
                               &flame_document_get_digest (document)->summary->findings[0]);
  time_iterations (host, start_ms, 2);
  g_assert_nonnull (flame_document_get_digest (document)->subject);
  for (guint i = 0; i < G_N_ELEMENTS (actions); i++)
    {
      start_ms = now_ms ();
      activate (&host->fixture, actions[i]);
      time_iterations (host, start_ms, 0);
    }
}

/* Each tab gets a new panel, which has shown no data before. */
static void
print_tab (const char *page, guint n_names, double *opening_ms)
{
  gboolean is_tree = g_str_equal (page, "call tree");
  g_autofree char *action = g_strconcat ("view.page::", is_tree ? "table" : page, NULL);
  Host host = { 0 };
  Fixture *f = &host.fixture;
  FlameDigest *digest;
  double start_ms;

  /* The panel is held still until its window is up, so that the two costs can be told apart. */
  start_ms = now_ms ();
  fixture_open (f);
  activate (f, "view.pause");
  flame_document_set_call_tree (f->panel->document, is_tree);
  time_iterations (&host, start_ms, 0);
  *opening_ms = MAX (*opening_ms, host.worst_ms);
  host.worst_ms = 0;
  activate (f, "view.pause");
  g_signal_connect_swapped (f->panel->document, "changed", G_CALLBACK (count_digest), &host);
  g_print ("| %s | %u |", page, n_names);

  /* The summary is what a panel shows first; the other tabs are switched to. */
  time_iterations (&host, now_ms (), 1);
  if (!g_str_equal (page, get_page (f)))
    {
      host.worst_ms = 0;
      start_ms = now_ms ();
      activate (f, action);
      time_iterations (&host, start_ms, 0);
    }
  print_worst (&host);

  time_updates (&host);
  print_worst (&host);

  digest = flame_document_get_digest (f->panel->document);
  g_assert_cmpuint (digest->table->n_rows, >=, n_names);
  g_assert_cmpint (flame_stalls_count (digest->profile, NULL), >=, N_STALLS);
  start_ms = now_ms ();
  flame_document_select_name (
      f->panel->document, flame_table_find (digest->table, "function_number_7")->label->name_id);
  time_iterations (&host, start_ms, 0);
  time_updates (&host);
  print_worst (&host);

  time_moves (&host);
  print_worst (&host);

  if (g_str_equal (page, "summary"))
    {
      time_finding (&host);
      print_worst (&host);
    }

  g_print ("\n");
  g_signal_handlers_disconnect_by_data (f->panel->document, &host);
  fixture_close (f);
}

static void
record_in_workers (void)
{
  for (guint i = 0; i < N_WORKERS; i++)
    {
      g_autofree char *command = g_strdup_printf ("/proc/self/exe worker %u", i * NAMES_PER_WORKER);

      g_assert_true (g_spawn_command_line_sync (command, NULL, NULL, NULL, NULL));
    }
}

static void
print_tabs (const char *only_page, guint n_names, double *opening_ms)
{
  static const char *const pages[] = { "summary",   "timeline", "graph", "table",
                                       "call tree", "stalls",   "frames" };

  for (guint i = 0; i < G_N_ELEMENTS (pages); i++)
    if (only_page == NULL || g_str_equal (pages[i], only_page))
      print_tab (pages[i], n_names, opening_ms);
}

static void
print_worst_iterations (const char *only_page)
{
  double opening_ms = 0;

  g_print ("\n| worst iteration (ms) | names | first showing | live | live, with a selection | "
           "moving | opening a finding |\n"
           "| --- | --- | --- | --- | --- | --- | --- |\n");
  restart_with (0);
  record_stalls ();
  record_frames (N_FRAMES);
  record_names (0, N_OWN_NAMES);
  print_tabs (only_page, N_OWN_NAMES, &opening_ms);
  record_in_workers ();
  print_tabs (only_page, N_WORKERS * NAMES_PER_WORKER, &opening_ms);

  g_print ("\nMaking a panel and its window: at worst %.1f ms\n", opening_ms);
}

/* Stacks that share a trunk and part near their ends. A third are in a scope. */
static FlameProfile *
make_sampled (guint n_samples)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_autoptr (FlameBuilder) builder = flame_builder_new ();
  FlameThreadBuilder *thread = flame_builder_add_thread (builder, 1, 1);
  guint n_stacks = n_samples / SAMPLES_PER_STACK;
  g_autofree FlameSample *kinds = g_new0 (FlameSample, n_stacks);
  guint32 path = flame_thread_builder_add_path (
      thread, FLAME_ROOT_PATH, flame_builder_add_label (builder, "dispatch", NULL, 0, 0));
  guint32 chain[STACK_DEPTH + 1] = { 0 };
  guint32 labels[N_FUNCTIONS];

  for (guint i = 0; i < N_FUNCTIONS; i++)
    {
      g_autofree char *name = g_strdup_printf ("function_number_%u", i);

      labels[i] = flame_builder_add_label (builder, name, NULL, 0, i % 4 ? FLAME_LABEL_SYSTEM : 0);
    }

  for (guint i = 0; i < n_stacks; i++)
    {
      guint n_shared =
          i % STACKS_PER_TRUNK == 0 ? 0 : STACK_DEPTH - g_rand_int_range (rand, 1, 2 * OWN_FRAMES);

      for (guint depth = n_shared; depth < STACK_DEPTH; depth++)
        chain[depth + 1] = flame_builder_add_named_stack (
            builder, chain[depth], labels[g_rand_int_range (rand, 0, N_FUNCTIONS)]);
      kinds[i] = (FlameSample){ 0,
                                MS,
                                i / STACKS_PER_TRUNK % 3 == 0 ? path : FLAME_ROOT_PATH,
                                chain[STACK_DEPTH],
                                FLAME_SAMPLE_COMPUTING,
                                { chain[5] } };
    }

  for (guint i = 0; i < n_samples; i++)
    {
      FlameSample sample = kinds[i % n_stacks];

      sample.time_ns = (i + 1) * MS;
      flame_thread_builder_add_sample (thread, &sample);
      flame_thread_builder_add_to_totals (thread, &sample);
    }

  flame_thread_builder_set_tally (thread, path, &(FlameTally){ 1, 0, n_samples * MS / 2 });
  flame_builder_get_info (builder)->duration_ns = n_samples * MS;
  return flame_builder_build (builder);
}

static gboolean
accept_all (const FlameProcess *process, const FlameThread *thread, gpointer user_data)
{
  return TRUE;
}

static double
time_digest (FlameQuery query)
{
  double start_ms = now_ms ();

  flame_digest_unref (flame_digest_new (&query, NULL));
  return now_ms () - start_ms;
}

/* Each copy of the profile is a new collection to the panel, which works all out again. */
static void
print_sampled_updates (FlameProfile *profile, const char *action)
{
  Host host = { 0 };
  FlameDocument *document;

  fixture_open (&host.fixture);
  document = host.fixture.panel->document;
  activate (&host.fixture, action);
  flame_document_select_name (document,
                              show (&host.fixture, g_object_ref (profile))->table->rows[9].name);
  time_iterations (&host, now_ms (), 0);
  g_signal_connect_swapped (document, "changed", G_CALLBACK (count_digest), &host);

  host.worst_ms = 0;
  for (guint i = 0; i < N_LIVE_UPDATES; i++)
    {
      g_autoptr (FlameProfile) copy = flame_profile_filter (profile, accept_all, NULL);

      flame_document_add_collection (document, copy, TRUE);
      time_iterations (&host, now_ms (), 1);
    }

  print_worst (&host);
  g_signal_handlers_disconnect_by_data (document, &host);
  fixture_close (&host.fixture);
}

static void
print_samples (void)
{
  g_print (
      "\n| samples | boxes | other thread (ms): whole | bottom-up | range | worst iteration (ms): "
      "timeline | graph | table |\n| --- | --- | --- | --- | --- | --- | --- | --- |\n");
  for (guint n_samples = 100000; n_samples <= 1000000; n_samples *= 10)
    {
      g_autoptr (FlameProfile) profile = make_sampled (n_samples);
      g_autoptr (FlameTree) tree = flame_tree_new (profile, NULL);

      g_print ("| %u | %u | %.0f |", n_samples, tree->n_nodes,
               time_digest ((FlameQuery){ profile }));
      g_print (" %.0f |", time_digest ((FlameQuery){ profile, .bottom_up = TRUE }));
      g_print (" %.0f |", time_digest ((FlameQuery){ profile, .range = { 0, n_samples * MS } }));
      print_sampled_updates (profile, "view.page::timeline");
      print_sampled_updates (profile, "view.page::graph");
      print_sampled_updates (profile, "view.page::table");
      g_print ("\n");
    }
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

static void
print_costs (void)
{
  FlameProfile *profiles[N_SIZES];
  Result results[N_SIZES] = { 0 };
  Fixture fixture = { NULL };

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
}

/* With an argument, "costs", "iterations" or "samples", only that part is run. The name of a tab
 * may follow "iterations". */
int
main (int argc, char **argv)
{
  if (argc == 3 && g_str_equal (argv[1], "worker"))
    {
      record_names (atoi (argv[2]), NAMES_PER_WORKER);
      return EXIT_SUCCESS;
    }

  gtk_init ();
  if (argc < 2 || g_str_equal (argv[1], "costs"))
    print_costs ();
  if (argc < 2 || g_str_equal (argv[1], "iterations"))
    print_worst_iterations (argc > 2 ? argv[2] : NULL);
  if (argc < 2 || g_str_equal (argv[1], "samples"))
    print_samples ();
  return EXIT_SUCCESS;
}
