/* The readers of speedscope's files and of Big Flame Graph JSON. */

#include "tests/formats/files.h"

#define FRAMES "'shared':{'frames':[{'name':'a','file':'a.c','line':3},{'name':'b'},{}]}"
#define PROFILES(list) put_json ("{" FRAMES ",'profiles':[" list "]}")
#define O(frame, at) "{'type':'O','frame':" #frame ",'at':" #at "}"
#define C(frame, at) "{'type':'C','frame':" #frame ",'at':" #at "}"

#define TREE(children) \
  "{'c':{'callStats':{'stack':['','',0,3e-6],'sampleCount':3e-6,'children':[" children "]}}}"
#define NODE(name, seconds, children) \
  "{'stack':['" name "','',0," #seconds "],'sampleCount':" #seconds ",'children':[" children "]}"

static void
test_speedscope_members_in_any_order (void)
{
  assert_loads (
      put_json ("{'name':'app','profiles':[{'events':[{'at':1.5,'frame':0,'type':'O'}," O (
          2, 2) "," C (2, 2.25) "," C (0, 3) "],"
                                             "'name':'ui','startValue':1,'type':'evented','unit':'"
                                             "milliseconds'}]," FRAMES "}"),
      DUMP_IDS | DUMP_LOCATIONS, "[app 1/ui 1 main] a @a.c:3 500 2000 { (unnamed) 1000 1250 }",
      NULL);
}

static void
test_speedscope_profiles_share_an_axis (void)
{
  assert_loads (PROFILES ("{'unit':'seconds','startValue':2,'events':[" O (0, 2) "," C (
                    0, 3) "]},"
                          "{'unit':'none','startValue':1000000,'events':[" O (1, 1000000) "," C (
                              1, 1000004) "]}"),
                0, "a 1000000 2000000 | b 0 4", NULL);
  assert_loads (PROFILES ("{'unit':'seconds','events':[" O (0, 1700000000.123457) "," C (
                    0, 1700000002.123457) "]}"),
                0, "a 0 2000000", NULL);
}

static void
test_speedscope_samples_join (void)
{
  const char *path = PROFILES ("{'type':'sampled','unit':'none','samples':[[0],[0,1],[0,1],[],[1,0]"
                               "],'weights':[1,2,3,4,5]}");
  g_autoptr (FlameProfile) profile = load (path);

  assert_loads (path, 0, "a 0 6 { b 1 6 } b 10 15 { a 10 15 }", NULL);
  assert_samples (path, 0, "a 1, a;b 5, b;a 5", NULL);
  g_assert_cmpint (profile->info.duration_ns, ==, 15000);
  g_assert_true (profile->info.flags & FLAME_PROFILE_SAMPLED);
  g_assert_true (profile->info.flags & FLAME_PROFILE_COUNTS);
}

static void
test_speedscope_timelines_beside_samples (void)
{
#define BOTH "'profiles':[{'events':[" O (0, 0) "," C (0, 3) "]},{'samples':[[0,1]],'weights':[2]}]"

  assert_loads (put_json ("{" FRAMES "," BOTH "}"), 0, "a 0 3 | a 0 2 { b 0 2 }", NULL);
  assert_loads (put_json ("{" FRAMES "," BOTH ",'exporter':'flame-profiler@1'}"), 0, "a 0 3",
                "*left out its samples*");
}

static void
test_speedscope_tells_of_extra_weights (void)
{
  const char *path = PROFILES ("{'unit':'microseconds','samples':[[0]],'weights':[1,900]}");
  g_autoptr (FlameProfile) profile = load (path);

  assert_loads (path, 0, "a 0 1", "*more weights (2) than samples (1)*");
  g_assert_cmpuint (profile->info.flags, ==, FLAME_PROFILE_SAMPLED | FLAME_PROFILE_INCOMPLETE);
}

static void
test_speedscope_skips_bad_events (void)
{
  assert_loads (PROFILES ("{'endValue':9,'events':[" O (0, 0) "," O (7, 1) "," C (
                    1, 2) ",{'at':3}," O (1, 4) "," C (1, 3) "]}"),
                DUMP_DETAILS, "a 0 9 flags=1 { b 4 9 flags=1 }", "*skipped 4 unreadable events*");
  assert_loads (PROFILES ("{'samples':[[0],[9],3,[1],[1],[0]],'weights':[1,1,1,-1,1]}"), 0,
                "a 0 1 b 3 4", "*skipped 4 unreadable events");
}

static void
test_speedscope_stops_short (void)
{
  assert_loads (put_json ("{" FRAMES ",'profiles':[{'events':[" O (0, 0) "," O (1, 2) ",{'ty"), 0,
                "a 0 2 { b 2 2 }", "*stops short*");
  assert_refused (put_json ("{'profiles':[{'events':[" O (0, 0)), FLAME_ERROR_INVALID,
                  "*before the names of its frames");
}

static void
test_speedscope_refuses_what_is_no_time (void)
{
  assert_refused (PROFILES ("{'unit':'bytes','samples':[[0]],'weights':[1]}"), FLAME_ERROR_INVALID,
                  "at line 1*unit*");
  assert_refused (PROFILES (""), FLAME_ERROR_INVALID, "*nothing in “profiles”");
}

static void
test_bfg_gaps_only_take_time (void)
{
  const char *path = g_test_get_filename (G_TEST_DIST, "fixtures", "bfg", "nested.bfg.json", NULL);

  assert_loads (
      path, DUMP_IDS,
      "[Cura 1/ 1 main] open 0 20400 { read 2100 9700 { decode 3200 8900 } parse 12500 18300 }",
      NULL);
}

static void
test_bfg_members_in_any_order (void)
{
  assert_loads (put_json ("{'version':'0.34','c':{'callStats':{'children':[{'children':[{'"
                          "sampleCount':1e-6,'stack':['b']}],"
                          "'stack':['a','',4,2e-6]}],'sampleCount':3e-6,'stack':['named root']}}}"),
                DUMP_LOCATIONS, "named root 0 3 { a @:4 0.5 2.5 { b 1 2 } }", NULL);
}

static void
test_bfg_children_stay_inside (void)
{
  assert_loads (put_json (TREE (NODE ("a", 2e-6, NODE ("b", 5e-6, "")) "," NODE ("c", 1e-6, ""))),
                0, "a 0 2 { b 0 2 } c 2 3", NULL);
}

static void
test_bfg_skips_bad_nodes (void)
{
  assert_loads (
      put_json (TREE ("7," NODE ("bad", null, NODE ("in", 1, "")) "," NODE ("a", 1e-6, ""))), 0,
      "a 0 1", "*skipped 2 unreadable events*");
  assert_refused (put_json ("{'c':{}}"), FLAME_ERROR_INVALID, "*callStats*");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/json/speedscope-members-in-any-order", test_speedscope_members_in_any_order);
  g_test_add_func ("/json/speedscope-profiles-share-an-axis",
                   test_speedscope_profiles_share_an_axis);
  g_test_add_func ("/json/speedscope-tells-of-extra-weights",
                   test_speedscope_tells_of_extra_weights);
  g_test_add_func ("/json/speedscope-timelines-beside-samples",
                   test_speedscope_timelines_beside_samples);
  g_test_add_func ("/json/speedscope-samples-join", test_speedscope_samples_join);
  g_test_add_func ("/json/speedscope-skips-bad-events", test_speedscope_skips_bad_events);
  g_test_add_func ("/json/speedscope-stops-short", test_speedscope_stops_short);
  g_test_add_func ("/json/speedscope-refuses-what-is-no-time",
                   test_speedscope_refuses_what_is_no_time);
  g_test_add_func ("/json/bfg-gaps-only-take-time", test_bfg_gaps_only_take_time);
  g_test_add_func ("/json/bfg-members-in-any-order", test_bfg_members_in_any_order);
  g_test_add_func ("/json/bfg-children-stay-inside", test_bfg_children_stay_inside);
  g_test_add_func ("/json/bfg-skips-bad-nodes", test_bfg_skips_bad_nodes);

  return g_test_run ();
}
