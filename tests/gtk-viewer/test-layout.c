#include <math.h>

#include "gtk-viewer/layout/flame-density.h"
#include "gtk-viewer/layout/flame-matches.h"
#include "gtk-viewer/layout/flame-navigation.h"
#include "libflame/analysis/flame-table.h"
#include "libflame/analysis/flame-walk.h"
#include "libflame/base/flame-units.h"
#include "tests/support/flame-test-profile.h"

#define MS FLAME_NS_PER_MS
#define N_SEEDS 40
#define N_VIEWPORTS 12

static GArray *
boxes_new (void)
{
  return g_array_new (FALSE, FALSE, sizeof (FlameBox));
}

static FlameLanes *
lanes_for (FlameProfile *taken)
{
  g_autoptr (FlameProfile) profile = taken;

  return flame_lanes_new (profile);
}

static FlameViewport
random_viewport (GRand *rand, FlameRange extent)
{
  FlameViewport viewport;

  flame_viewport_init (&viewport, extent, g_rand_int_range (rand, 50, 1500));
  flame_viewport_zoom (&viewport, pow (2, g_rand_double_range (rand, -1, 10)),
                       g_rand_double (rand) * viewport.width);
  return viewport;
}

static const FlameBox *
find_box (GArray *boxes, double x, double slack)
{
  for (guint i = 0; i < boxes->len; i++)
    {
      const FlameBox *box = &g_array_index (boxes, FlameBox, i);

      if (x >= box->rect.origin.x - slack && x <= box->rect.origin.x + box->rect.size.width + slack)
        return box;
    }

  return NULL;
}

static void
assert_well_placed (GArray *boxes, const FlameViewport *viewport)
{
  float edge = 0;

  for (guint i = 0; i < boxes->len; i++)
    {
      graphene_rect_t rect = g_array_index (boxes, FlameBox, i).rect;

      g_assert_cmpfloat (rect.origin.x, ==, floorf (rect.origin.x));
      g_assert_cmpfloat (rect.size.width, >=, 1);
      g_assert_cmpfloat (rect.origin.x, >=, MAX (edge - 1, 0));
      edge = rect.origin.x + rect.size.width;
      g_assert_cmpfloat (edge, <=, viewport->width);
    }

  g_assert_cmpuint (boxes->len, <=, (guint) viewport->width + 2);
}

/* Whatever is in view is drawn, and whatever is wide enough is drawn by itself. */
static void
assert_drawn (GArray *boxes, const FlameViewport *viewport, FlameRange range, guint32 name)
{
  double left = MAX (flame_viewport_get_x (viewport, range.start_ns), 0);
  double right = MIN (flame_viewport_get_x (viewport, range.end_ns), viewport->width);
  const FlameBox *box;

  if (right < 1 || left > viewport->width - 1)
    return;

  g_assert_nonnull (find_box (boxes, (left + right) / 2, 1));
  if (right - left < 2 * FLAME_BOX_MIN_WIDTH)
    return;

  box = find_box (boxes, (left + right) / 2, 0);
  g_assert_cmpint (box->kind, ==, FLAME_BOX_SINGLE);
  g_assert_cmpuint (box->name, ==, name);
  g_assert_cmpfloat_with_epsilon (box->rect.size.width, right - left, 1.01);
}

static void
check_lane (FlameLanes *lanes, const FlameLane *lane, const FlameViewport *viewport)
{
  g_autoptr (GArray) boxes = boxes_new ();
  const FlameEvent *event;

  flame_layout_events (lanes, lane, lane->events, &(FlameBand){ viewport, 0, 20 }, boxes);
  assert_well_placed (boxes, viewport);

  for (gsize i = 0; (event = flame_series_get (lane->events, i)) != NULL; i++)
    assert_drawn (boxes, viewport, flame_event_get_range (event),
                  lanes->profile->labels[flame_lane_get_label (lane, event)].name_id);

  /* And nothing is drawn where there is nothing. */
  for (int x = 0; x < viewport->width; x += 7)
    if (find_box (boxes, x, 0) != NULL)
      g_assert_nonnull (flame_lane_pick (lane, viewport, x));
}

static void
test_timeline_draws_what_is_visible (void)
{
  for (guint32 seed = 0; seed <= N_SEEDS; seed++)
    {
      g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
      g_autoptr (FlameLanes) lanes =
          lanes_for (seed > 0 ? flame_test_profile_new_random (seed)
                              : flame_test_profile_new_large (FLAME_TEST_SHAPE_TYPICAL, 20000));

      for (guint n = 0; n < N_VIEWPORTS; n++)
        {
          FlameViewport viewport = random_viewport (rand, lanes->extent);

          for (guint i = 0; i < lanes->n_lanes; i++)
            if (lanes->lanes[i].events != NULL &&
                !flame_lane_is_track (&lanes->lanes[i], FLAME_TRACK_COUNTER))
              check_lane (lanes, &lanes->lanes[i], &viewport);
        }
    }
}

static void
test_picking_finds_every_scope (void)
{
  for (guint32 seed = 1; seed <= N_SEEDS; seed++)
    {
      g_autoptr (FlameLanes) lanes = lanes_for (flame_test_profile_new_random (seed));

      for (guint i = 0; i < lanes->n_lanes; i++)
        {
          const FlameLane *lane = &lanes->lanes[i];
          const FlameEvent *event;
          FlameViewport viewport;

          g_assert_cmpuint (flame_lanes_find_row (lanes, lane->top + lane->n_rows - 1), ==, i);
          flame_viewport_init (&viewport, lanes->extent, 800);
          for (gsize n = 0; lane->events && (event = flame_series_get (lane->events, n)); n++)
            if (flame_event_get_duration (event) > 100)
              {
                double middle;

                flame_viewport_fit (&viewport, flame_event_get_range (event));
                middle = flame_viewport_get_x (&viewport, (event->start_ns + event->end_ns) / 2);
                g_assert_true (flame_lane_pick (lane, &viewport, middle) == event);
                g_assert_true (flame_lanes_find (lanes, &lane->id, event->start_ns).event == event);
              }
        }
    }
}

static guint
check_gaps (FlameLanes *lanes, const FlameLane *first_row)
{
  g_autoptr (FlameWalk) walk = flame_walk_new (lanes->profile, first_row->thread);
  guint n_gaps = 0;
  FlameStep step;

  while (flame_walk_next (walk, &step))
    if (step.kind == FLAME_STEP_GAP && step.row < first_row->thread->n_rows &&
        (step.scope == NULL || flame_scope_get_first_child (first_row->thread, step.scope)))
      {
        FlameGap gap;

        g_assert_true (flame_lane_find_gap (lanes, first_row + step.row, step.start_ns, &gap));
        g_assert_cmpint (gap.range.start_ns, ==, step.start_ns);
        g_assert_cmpint (gap.range.end_ns, ==, step.end_ns);
        g_assert_true (gap.parent == step.scope);
        n_gaps++;
      }

  return n_gaps;
}

static void
test_gaps_are_those_of_the_analysis (void)
{
  guint n_gaps = 0;

  for (guint32 seed = 1; seed <= N_SEEDS; seed++)
    {
      g_autoptr (FlameLanes) lanes = lanes_for (flame_test_profile_new_random (seed));

      for (guint i = 0; i < lanes->n_lanes; i++)
        if (lanes->lanes[i].id.kind == FLAME_LANE_SCOPES && lanes->lanes[i].id.index == 0)
          n_gaps += check_gaps (lanes, &lanes->lanes[i]);
    }

  g_assert_cmpuint (n_gaps, >, N_SEEDS);
}

static void
test_gaps_fill_parents_that_have_children (void)
{
  g_autoptr (FlameLanes) lanes = lanes_for (flame_test_profile_new (
      "a 0 40 { b 10 20 { } } leaf 40 60 { } c 60 100 { d 80 100 { } }", MS));
  g_autoptr (GArray) boxes = boxes_new ();
  static const float expected[][2] = { { 0, 100 }, { 200, 200 }, { 600, 200 } };
  FlameViewport viewport;
  FlameBand band = { &viewport, 0, 20 };

  flame_viewport_init (&viewport, (FlameRange){ 0, 100 * MS }, 1000);
  flame_layout_events (lanes, &lanes->lanes[2], lanes->lanes[2].events, &band, boxes);
  flame_layout_gaps (lanes, &lanes->lanes[2], &band, boxes);

  g_assert_cmpuint (boxes->len, ==, 2 + G_N_ELEMENTS (expected));
  for (guint i = 0; i < G_N_ELEMENTS (expected); i++)
    {
      const FlameBox *box = &g_array_index (boxes, FlameBox, 2 + i);

      g_assert_cmpint (box->kind, ==, FLAME_BOX_GAP);
      g_assert_cmpfloat (box->rect.origin.x, ==, expected[i][0]);
      g_assert_cmpfloat (box->rect.size.width, ==, expected[i][1]);
    }
}

static void
test_counter_shows_a_spike (void)
{
  g_autoptr (FlameBuilder) builder = flame_builder_new ();
  FlameThreadBuilder *thread = flame_builder_add_thread (builder, 1, 1);
  FlameEvent event = { .id = flame_builder_add_label (builder, "queue", NULL, 0, 0) };
  g_autoptr (GArray) boxes = boxes_new ();
  g_autoptr (FlameLanes) lanes = NULL;
  FlameViewport viewport;
  double lowest;
  double highest;

  for (int i = 0; i < 1000; i++)
    {
      event.start_ns = event.end_ns = i * MS;
      event.value = i == 503 ? 90 : 10;
      flame_thread_builder_add_event (thread, FLAME_TRACK_COUNTER, &event);
    }

  lanes = lanes_for (flame_builder_build (builder));
  flame_viewport_init (&viewport, lanes->extent, 200);
  flame_layout_counter (&lanes->lanes[1], &(FlameBand){ &viewport, 0, 40 }, boxes, &lowest,
                        &highest);

  g_assert_cmpfloat (lowest, ==, 0);
  g_assert_cmpfloat (highest, ==, 90);
  g_assert_cmpuint (boxes->len, ==, 3);
  g_assert_cmpfloat (g_array_index (boxes, FlameBox, 1).rect.size.height, ==, 40);
  assert_well_placed (boxes, &viewport);
}

static void
test_counters_miss_no_spike (void)
{
  g_autoptr (FlameBuilder) builder = flame_builder_new ();
  FlameThreadBuilder *thread = flame_builder_add_thread (builder, 1, 1);
  FlameEvent event = { .id = flame_builder_add_label (builder, "queue", NULL, 0, 0) };
  g_autoptr (GArray) boxes = boxes_new ();
  g_autoptr (FlameLanes) lanes = NULL;
  FlameViewport viewport;
  double lowest;
  double highest;
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  for (int i = 0; i < 200000; i++)
    {
      event.start_ns = event.end_ns = i * MS;
      event.value = g_rand_double (rand);
      flame_thread_builder_add_event (thread, FLAME_TRACK_COUNTER, &event);
    }

  lanes = lanes_for (flame_builder_build (builder));
  flame_lanes_add_peaks (lanes);

  /* One column, of any size and anywhere. */
  for (int i = 0; i < 300; i++)
    {
      const FlameLane *lane = &lanes->lanes[1];
      int first = g_rand_int_range (rand, 1, 100000);
      int end = first + (int) pow (10, g_rand_double_range (rand, 0, 5));
      double expected = 0;

      for (int j = first; j < end; j++)
        expected = MAX (expected, flame_series_get (lane->events, j)->value);

      flame_viewport_init (&viewport, (FlameRange){ first * MS - MS / 2, end * MS - MS / 2 },
                           FLAME_BOX_MIN_WIDTH);
      flame_layout_counter (lane, &(FlameBand){ &viewport, 0, 40 }, g_array_set_size (boxes, 0),
                            &lowest, &highest);
      g_assert_cmpfloat (highest, ==, expected);
    }
}

static void
check_graph (const FlameTree *tree, GRand *rand)
{
  FlameViewport viewport = random_viewport (rand, flame_node_get_range (&tree->nodes[0]));
  g_autoptr (GArray) boxes = boxes_new ();

  for (guint32 i = 1; i < tree->n_nodes; i++)
    {
      const FlameNode *node = &tree->nodes[i];
      g_autoptr (GArray) path = flame_tree_get_path (tree, i);

      if (node->depth != node[-1].depth)
        {
          flame_layout_nodes (tree, node->depth, &(FlameBand){ &viewport, 0, 20 },
                              g_array_set_size (boxes, 0));
          assert_well_placed (boxes, &viewport);
        }

      g_assert_cmpuint (flame_tree_find_path (tree, path), ==, i);
      if (node->total_ns == 0)
        continue;

      assert_drawn (boxes, &viewport, flame_node_get_range (node), flame_tree_get_name (tree, i));
      g_assert_cmpuint (flame_tree_pick (tree, node->depth, node->offset_ns), ==, i);
    }
}

static void
test_graph_draws_what_is_visible (void)
{
  for (guint32 seed = 1; seed <= N_SEEDS; seed++)
    {
      g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
      g_autoptr (FlameProfile) profile = flame_test_profile_new_random (seed);
      g_autoptr (FlameTree) tree = flame_tree_new (profile, NULL);
      g_autoptr (FlameTree) inverted = flame_tree_invert (tree);

      for (guint n = 0; n < N_VIEWPORTS; n++)
        check_graph (n % 2 ? inverted : tree, rand);
    }
}

static void
test_zoom_keeps_the_point_and_the_bounds (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  for (guint n = 0; n < 2000; n++)
    {
      FlameRange extent = { 0, G_GINT64_CONSTANT (1) << g_rand_int_range (rand, 0, 61) };
      FlameViewport viewport = random_viewport (rand, extent);
      double x = g_rand_double (rand) * viewport.width;
      gint64 time_ns = flame_viewport_get_time (&viewport, x);
      double before = flame_viewport_get_x (&viewport, time_ns);

      flame_viewport_zoom (&viewport, 2, before);
      g_assert_cmpfloat_with_epsilon (flame_viewport_get_x (&viewport, time_ns), before, 0.5);

      flame_viewport_zoom (&viewport, pow (10, g_rand_double_range (rand, -3, 20)), x);
      flame_viewport_pan (&viewport, g_rand_double_range (rand, -1e6, 1e6));
      g_assert_cmpfloat (viewport.start_ns, >=, 0);
      g_assert_cmpfloat (viewport.span_ns, >, 0);
      g_assert_cmpfloat (viewport.start_ns + viewport.span_ns, <=,
                         (double) extent.end_ns * 1.000001);
      g_assert_cmpint (flame_viewport_get_tick_step (&viewport, 80), >=,
                       flame_viewport_get_duration (&viewport, 80));
    }
}

static void
test_only_a_full_view_follows_growth (void)
{
  FlameViewport viewport;

  flame_viewport_init (&viewport, (FlameRange){ 0, 10 * MS }, 100);
  flame_viewport_set_extent (&viewport, (FlameRange){ 0, 20 * MS });
  g_assert_cmpfloat (viewport.span_ns, ==, 20 * MS);

  flame_viewport_zoom (&viewport, 2, 50);
  flame_viewport_set_extent (&viewport, (FlameRange){ 0, 90 * MS });
  g_assert_cmpfloat (viewport.start_ns, ==, 5 * MS);
  g_assert_cmpfloat (viewport.span_ns, ==, 10 * MS);
}

static void
test_ticks_tell_their_neighbours_apart (void)
{
  FlameViewport viewport;
  g_autofree char *coarse = NULL;
  g_autofree char *fine = NULL;

  flame_viewport_init (&viewport, (FlameRange){ 0, 300 * MS }, 1000);
  g_assert_cmpint (flame_viewport_get_tick_step (&viewport, 100), ==, 50 * MS);
  coarse = flame_viewport_format_tick (&viewport, 250 * MS, 50 * MS);
  g_assert_cmpstr (coarse, ==, "250 ms");

  flame_viewport_set_extent (&viewport, (FlameRange){ 0, 20000 * MS });
  fine = flame_viewport_format_tick (&viewport, 12005 * MS, 5 * MS);
  g_assert_cmpstr (fine, ==, "12.005 s");
}

static const char *
get_name (FlameLanes *lanes, FlameSpot spot)
{
  return lanes->profile->labels[flame_lane_get_label (spot.lane, spot.event)].name;
}

static void
test_arrows_walk_the_tree (void)
{
  static const struct
  {
    FlameMove move;
    const char *name;
  } steps[] = {
    { FLAME_MOVE_NEXT, "long" },       { FLAME_MOVE_TO_CHILD, "heavy" },
    { FLAME_MOVE_TO_CHILD, "heavy" },  { FLAME_MOVE_PREVIOUS, "light" },
    { FLAME_MOVE_PREVIOUS, "cousin" }, { FLAME_MOVE_PREVIOUS, "cousin" },
    { FLAME_MOVE_TO_PARENT, "short" }, { FLAME_MOVE_TO_PARENT, "short" },
  };
  g_autoptr (FlameLanes) lanes = lanes_for (flame_test_profile_new (
      "short 0 10 { cousin 2 8 { } } long 10 90 { light 10 20 { } heavy 30 90 { } }", 0));
  FlameSpot spot = { NULL };

  for (guint i = 0; i < G_N_ELEMENTS (steps); i++)
    {
      spot = flame_lanes_move (lanes, spot, steps[i].move, lanes->extent);
      g_assert_cmpstr (get_name (lanes, spot), ==, steps[i].name);
    }
}

static void
test_search_counts_and_steps (void)
{
  g_autoptr (FlameLanes) lanes = lanes_for (flame_test_profile_new (
      "Parse 0 10 { parse_one 0 4 { } parse_tiny 5 5.5 { } } draw 10 30 { Parse 12 15 { } }", MS));
  g_autoptr (FlameTree) tree = flame_tree_new (lanes->profile, NULL);
  g_autoptr (FlameMatches) matches = flame_matches_new (lanes, tree, "PARSE", NULL);
  static const gint64 starts_ms[] = { 0, 0, 12, 0 };
  FlameSpot spots[G_N_ELEMENTS (starts_ms) + 1] = { { NULL } };
  guint32 node = FLAME_NO_NODE;

  g_assert_cmpint (matches->n_calls, ==, 4);
  g_assert_cmpint (matches->total_ns, ==, 13 * MS);

  for (guint i = 0; i < G_N_ELEMENTS (starts_ms); i++)
    {
      spots[i + 1] = flame_matches_step_timeline (matches, spots[i], TRUE);
      g_assert_cmpint (spots[i + 1].event->start_ns, ==, starts_ms[i] * MS);
      g_assert_true (spots[i + 1].lane != spots[i].lane || spots[i + 1].event != spots[i].event);
      if (i > 0)
        g_assert_true (flame_matches_step_timeline (matches, spots[i + 1], FALSE).event ==
                       spots[i].event);
    }

  for (guint i = 0; i < 5; i++)
    node = flame_matches_step_tree (matches, tree, node, TRUE);
  g_assert_cmpuint (node, ==, flame_matches_step_tree (matches, tree, FLAME_NO_NODE, TRUE));
}

static void
assert_same_matches (FlameLanes *lanes, FlameMatches *a, FlameMatches *b)
{
  for (guint i = 0; i < lanes->n_lanes; i++)
    {
      const FlameSeries *one = flame_matches_get_events (a, &lanes->lanes[i]);
      const FlameSeries *other = flame_matches_get_events (b, &lanes->lanes[i]);

      g_assert_cmpuint (one != NULL ? flame_series_get_length (one) : 0, ==,
                        other != NULL ? flame_series_get_length (other) : 0);
      for (gsize n = 0; one != NULL && n < flame_series_get_length (one); n++)
        g_assert_cmpmem (flame_series_get (one, n), sizeof (FlameEvent),
                         flame_series_get (other, n), sizeof (FlameEvent));
    }
}

static void
test_a_continued_search_equals_a_new_one (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (7);
  g_autoptr (FlameBuilder) builder = flame_builder_new ();
  FlameThreadBuilder *thread = flame_builder_add_thread (builder, 1, 1);
  g_autoptr (FlameMatches) previous = NULL;
  FlameEvent scope = { 0 };

  for (guint round = 0; round < 300; round++)
    {
      g_autoptr (FlameLanes) lanes = NULL;
      g_autoptr (FlameTree) tree = NULL;
      g_autoptr (FlameMatches) fresh = NULL;
      g_autoptr (FlameMatches) earlier = previous;

      if (scope.flags == 0)
        {
          const char *name = g_rand_boolean (rand) ? "hit" : "miss";

          scope.start_ns = scope.end_ns;
          scope.id = flame_thread_builder_add_path (
              thread, 0, flame_builder_add_label (builder, name, NULL, 0, 0));
        }

      scope.end_ns += 2 * MS;
      scope.flags = g_rand_int_range (rand, 0, 3) == 0 ? FLAME_EVENT_OPEN : 0;
      if (scope.flags == 0)
        flame_thread_builder_add_call (thread, &scope);
      else
        flame_thread_builder_add_unfinished_scope (thread, &scope);
      flame_thread_builder_drop_until (thread, scope.end_ns - 60 * MS);

      lanes = lanes_for (flame_builder_build (builder));
      tree = flame_tree_new (lanes->profile, NULL);
      fresh = flame_matches_new (lanes, tree, "hit", NULL);
      previous = flame_matches_new (lanes, tree, "hit", earlier);
      assert_same_matches (lanes, fresh, previous);
    }
}

static void
test_stalls_that_overlap_can_be_found (void)
{
  static const FlameEvent events[] = {
    { 0, 2000 * MS, .flags = FLAME_EVENT_SPIN },
    { 0, 100 * MS },
    { 500 * MS, 600 * MS },
  };
  g_autoptr (FlameBuilder) builder = flame_builder_new ();
  FlameThreadBuilder *loop = flame_builder_add_thread (builder, 1, 1);
  g_autoptr (FlameStall) startup = flame_stall_new ();
  g_autoptr (FlameLanes) lanes = NULL;
  const FlameThread *thread;

  for (gsize i = 0; i < G_N_ELEMENTS (events); i++)
    {
      g_autoptr (FlameStall) stall = flame_stall_new ();

      stall->event = events[i];
      flame_thread_builder_add_stall (loop, stall);
    }

  startup->event = (FlameEvent){ 0, 400 * MS };
  flame_thread_builder_set_startup (loop, startup);

  lanes = lanes_for (flame_builder_build (builder));
  thread = lanes->profile->threads[0];
  for (gsize i = 0; i <= thread->n_stalls; i++)
    {
      const FlameStall *stall = i < thread->n_stalls ? thread->stalls[i] : startup;
      FlameSpot spot = flame_lanes_find_stall (lanes, thread, stall);

      g_assert_nonnull (spot.event);
      g_assert_true (flame_lane_get_stall (spot.lane, spot.event) == stall);
    }
}

/* The share of a row of 1,000 by 100 pixels that the lane at @index fills. */
static double
measure_ink (FlameLanes *lanes, guint index)
{
  g_autoptr (GArray) boxes = boxes_new ();
  const FlameLane *lane = &lanes->lanes[index];
  FlameViewport viewport;
  FlameBand band = { &viewport, 0, 100 };
  double area = 0;

  flame_viewport_init (&viewport, lanes->extent, 1000);
  flame_layout_events (lanes, lane, lane->events, &band, boxes);
  flame_layout_density (lane->events, &band, boxes);
  for (guint i = 0; i < boxes->len; i++)
    area += graphene_rect_get_area (&g_array_index (boxes, FlameBox, i).rect);
  return area / (1000 * 100);
}

static void
test_a_lane_looks_as_busy_as_it_was (void)
{
  static const int percents[] = { 5, 30, 60, 95 };

  for (gsize i = 0; i < G_N_ELEMENTS (percents); i++)
    {
      g_autoptr (FlameBuilder) builder = flame_builder_new ();
      FlameThreadBuilder *thread = flame_builder_add_thread (builder, 1, 1);
      guint32 path = flame_thread_builder_add_path (
          thread, FLAME_ROOT_PATH, flame_builder_add_label (builder, "tick", NULL, 0, 0));
      g_autoptr (FlameLanes) lanes = NULL;
      gint64 busy_ns = percents[i] * MS / 10;

      for (gint64 start_ns = 0; start_ns < 30000 * MS; start_ns += 10 * MS)
        {
          flame_thread_builder_add_call (thread,
                                         &(FlameEvent){ start_ns, start_ns + busy_ns, .id = path });
          flame_test_add_sample (builder, thread, start_ns + busy_ns, busy_ns,
                                 FLAME_SAMPLE_COMPUTING, "tick: tick|work");
        }

      /* A bar is never lower than a tenth of its row, so that it can be seen. */
      lanes = lanes_for (flame_builder_build (builder));
      g_assert_cmpuint (lanes->n_lanes, ==, 3);
      for (guint lane = 1; lane < lanes->n_lanes; lane++)
        g_assert_cmpfloat_with_epsilon (measure_ink (lanes, lane), MAX (percents[i], 10) / 100.0,
                                        0.05);
    }
}

static void
test_a_worker_without_scopes_has_a_lane (void)
{
  g_autoptr (FlameBuilder) builder = flame_builder_new ();
  FlameThreadBuilder *worker = flame_builder_add_thread (builder, 1, 2);
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (FlameLanes) lanes = NULL;
  g_autoptr (FlameStall) startup = flame_stall_new ();
  const FlameEvent *run;

  flame_builder_get_info (builder)->duration_ns = 1000 * MS;
  flame_builder_add_thread (builder, 1, 3);
  flame_test_add_sample (builder, flame_builder_add_thread (builder, 1, 4), MS, MS,
                         FLAME_SAMPLE_COMPUTING, ": g_clone;g_poll");
  flame_test_add_sample (builder, worker, 10 * MS, 4 * MS, FLAME_SAMPLE_COMPUTING,
                         ": g_clone;index;g_read");
  flame_test_add_sample (builder, worker, 14 * MS, 4 * MS, FLAME_SAMPLE_COMPUTING,
                         ": g_clone;index");
  flame_test_add_sample (builder, worker, 18 * MS, 4 * MS, FLAME_SAMPLE_BLOCKER, ": g_clone;other");
  flame_test_add_sample (builder, worker, 30 * MS, 4 * MS, FLAME_SAMPLE_COMPUTING,
                         ": g_clone;index");
  flame_test_add_sample (builder, worker, 34 * MS, 4 * MS, FLAME_SAMPLE_COMPUTING,
                         ": _start;main;g_free");

  /* What a full buffer has left of the samples of a start-up. */
  flame_builder_get_info (builder)->stall_ns = 50 * MS;
  startup->event = (FlameEvent){ 50 * MS, 60 * MS };
  flame_thread_builder_set_startup (worker, startup);
  flame_test_add_sample (builder, worker, 50 * MS, 9 * MS, FLAME_SAMPLE_COMPUTING, ": g_clone;sum");

  lanes = lanes_for (flame_builder_build (builder));
  g_assert_cmpuint (lanes->n_lanes, ==, 2);
  for (gsize i = 0; (run = flame_series_get (lanes->lanes[1].events, i)) != NULL; i++)
    g_string_append_printf (text, "%s %g %g, ", lanes->profile->labels[run->id].name,
                            run->start_ns / 1e6, run->end_ns / 1e6);
  g_assert_cmpstr (text->str, ==, "index 6 14, index 26 30, g_free 30 34, ");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/timeline/draws-what-is-visible", test_timeline_draws_what_is_visible);
  g_test_add_func ("/timeline/picking-finds-every-scope", test_picking_finds_every_scope);
  g_test_add_func ("/timeline/gaps-are-those-of-the-analysis", test_gaps_are_those_of_the_analysis);
  g_test_add_func ("/timeline/gaps-fill-parents", test_gaps_fill_parents_that_have_children);
  g_test_add_func ("/timeline/counter-shows-a-spike", test_counter_shows_a_spike);
  g_test_add_func ("/timeline/counters-miss-no-spike", test_counters_miss_no_spike);
  g_test_add_func ("/timeline/arrows-walk-the-tree", test_arrows_walk_the_tree);
  g_test_add_func ("/timeline/a-lane-looks-as-busy-as-it-was", test_a_lane_looks_as_busy_as_it_was);
  g_test_add_func ("/timeline/a-worker-without-scopes-has-a-lane",
                   test_a_worker_without_scopes_has_a_lane);
  g_test_add_func ("/graph/draws-what-is-visible", test_graph_draws_what_is_visible);
  g_test_add_func ("/viewport/zoom-keeps-the-point", test_zoom_keeps_the_point_and_the_bounds);
  g_test_add_func ("/viewport/only-a-full-view-follows", test_only_a_full_view_follows_growth);
  g_test_add_func ("/viewport/ticks", test_ticks_tell_their_neighbours_apart);
  g_test_add_func ("/search/counts-and-steps", test_search_counts_and_steps);
  g_test_add_func ("/search/continued-equals-new", test_a_continued_search_equals_a_new_one);

  g_test_add_func ("/layout/stalls-that-overlap-can-be-found",
                   test_stalls_that_overlap_can_be_found);
  return g_test_run ();
}
