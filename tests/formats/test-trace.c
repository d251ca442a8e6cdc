#include "libflame/formats/io/flame-input.h"
#include "tests/formats/files.h"

#define X(name, ts, dur) "{'name':'" #name "','ph':'X','ts':" #ts ",'dur':" #dur "}"
#define B(name, ts) "{'name':'" #name "','ph':'B','ts':" #ts "}"
#define E(ts) "{'ph':'E','ts':" #ts "}"
#define NAMED_E(name, ts) "{'name':'" #name "','ph':'E','ts':" #ts "}"

/* A file in the array form, with an event on each line. */
#define EVENTS(...) put_events ((const char *[]){ __VA_ARGS__, NULL })

static const char *
put_events (const char **events)
{
  g_autofree char *list = g_strjoinv (",\n", (char **) events);
  g_autofree char *text = g_strconcat ("[", list, "]", NULL);

  return put_json (text);
}

static void
test_takes_both_forms (void)
{
  g_autofree char *filler = g_strnfill (3 * FLAME_HEAD_SIZE, 'x');
  g_autofree char *late =
      g_strconcat ("{'systemTraceEvents':'", filler, "','traceEvents':[" X (a, 0, 1) "]}", NULL);

  assert_loads (put_json (" [ " X (a, 0, 1) " ] "), 0, "a 0 1", NULL);
  assert_loads (
      put_json ("{'meta':{'c':[1],'profiles':2},'x':'c','traceEvents':[" X (a, 0, 1) "],'z':null}"),
      0, "a 0 1", NULL);
  assert_loads (put_json (late), 0, "a 0 1", NULL);
  assert_loads (put_json ("[]"), 0, "", NULL);
}

static void
test_counts_from_the_earliest_event (void)
{
  assert_loads (EVENTS ("{'ph':'M','ts':0,'name':'other'}", X (b, 1700000000000001.25, 5e-1),
                        X (a, 1700000000000000.001, 2)),
                0, "a 0 2 { b 1.249 1.749 }", NULL);
  assert_loads (EVENTS (X (a, -5, 2), "{'name':'b','ph':'X','ts':'1','dur':'2'}"), 0, "a 0 2 b 6 8",
                NULL);
  assert_loads (EVENTS ("{'ph':'i','ts':0}", X (a, 1700000000000000, 2)), DUMP_TRACKS, "a 0 2",
                "*skipped 1 unreadable event");
}

static void
test_order_makes_no_difference (void)
{
  const char *events[] = {
    B (a, 0),
    NAMED_E (a, 50),
    X (b, 0, 20),
    X (c, 5, 15),
    B (d, 20),
    B (e, 20),
    NAMED_E (e, 30),
    NAMED_E (d, 50),
    B (f, 50),
    NAMED_E (f, 60),
    "{'name':'worker','ph':'X','ts':1,'dur':1,'pid':-1,'tid':7}",
    "{'name':'thread','ph':'X','ts':2,'dur':1,'tid':9}",
    NULL,
  };
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  for (guint round = 0; round < 300; round++)
    {
      guint i = g_rand_int_range (rand, 0, G_N_ELEMENTS (events) - 1);
      guint j = g_rand_int_range (rand, 0, G_N_ELEMENTS (events) - 1);
      const char *swapped = events[i];

      events[i] = events[j];
      events[j] = swapped;
      assert_loads (
          put_events (events), 0,
          "a 0 50 { b 0 20 { c 5 20 } d 20 50 { e 20 30 } } f 50 60 | thread 2 3 | worker 1 2",
          NULL);
    }
}

static void
test_file_order_breaks_ties (void)
{
  assert_loads (EVENTS (X (outer, 0, 5), X (inner, 0, 5), X (leaf, 1, 1)), 0,
                "outer 0 5 { inner 0 5 { leaf 1 2 } }", NULL);
  assert_loads (EVENTS (X (leaf, 1, 1), X (inner, 0, 5), X (outer, 0, 5)), 0,
                "outer 0 5 { inner 0 5 { leaf 1 2 } }", NULL);
  assert_loads (EVENTS (B (a, 0), B (b, 0), E (0), B (c, 2), E (2), E (2), B (d, 2), E (3)), 0,
                "a 0 2 { b 0 0 c 2 2 } d 2 3", NULL);
}

static void
test_forgives_rounding (void)
{
  assert_loads (EVENTS (X (a, 0, 10), X (b, 5, 6), X (c, 9.5, 10)), 0,
                "a 0 10 { b 5 10 } c 10 19.5", NULL);
}

static void
test_tells_of_overlaps (void)
{
  g_autoptr (GString) stairs = g_string_new ("[");
  g_autoptr (FlameProfile) profile = NULL;

  assert_loads (EVENTS (X (a, 0, 10), X (b, 5, 20), X (in_a, 1, 2), X (in_b, 12, 3), X (c, 30, 1)),
                0, "a 0 10 { in_a 1 3 } c 30 31 | b 5 25 { in_b 12 15 }", "*1 scope overlaps*");

  /* Past the limit on copies of a thread, the scope is cut and marked. */
  for (int i = 0; i < 17; i++)
    g_string_append_printf (stairs, "{'ph':'X','name':'a','ts':%d,'dur':1000},", 10 * i);
  profile = load (put_json (g_string_append (stairs, "{}]")->str));
  g_assert_cmpuint (profile->n_threads, ==, 16);
  g_assert_cmpuint (profile->threads[0]->paths[2].flags, ==, FLAME_PATH_UNFINISHED);
  g_assert_nonnull (strstr (profile->warnings[1], "shortened 1 scope that"));
}

static void
test_cuts_what_never_ends (void)
{
  assert_loads (EVENTS (B (a, 0), B (leak, 1), NAMED_E (a, 4), B (b, 5), X (c, 6, 3)), DUMP_DETAILS,
                "a 0 4 { leak 1 4 flags=1 } b 5 9 flags=1 { c 6 9 }", NULL);
  assert_loads (EVENTS ("{'ph':'X','name':'a','ts':0}", X (b, 1, 4)), DUMP_DETAILS,
                "a 0 5 flags=1 { b 1 5 }", NULL);
}

static void
test_skips_ends_that_never_began (void)
{
  assert_loads (EVENTS (NAMED_E (a, 0), B (a, 0), NAMED_E (a, 5), B (a, 5)), 0, "a 0 5 a 5 5",
                "*skipped 1 unreadable event");
  assert_loads (EVENTS (B (a, 0), B (b, 1), NAMED_E (lost, 2), NAMED_E (b, 5), NAMED_E (a, 9)), 0,
                "a 0 9 { b 1 5 }", "*skipped 1 unreadable event");
  assert_loads (EVENTS (NAMED_E (lost, 0), B (start, 1), NAMED_E (finish, 2)), 0, "start 1 2",
                "*skipped 1 unreadable event");
  assert_loads (EVENTS ("{'ph':'b','id':1,'name':'a','ts':0}",
                        "{'ph':'e','id':1,'name':'lost','ts':2}",
                        "{'ph':'e','id':1,'name':'a','ts':9}"),
                DUMP_TRACKS, "<span> a 0 9", "*skipped 1 unreadable event");
}

static void
test_pairs_an_instant_that_ends_first (void)
{
  assert_loads (EVENTS (NAMED_E (a, 9), NAMED_E (b, 5), B (b, 5), B (a, 0)), 0, "a 0 9 { b 5 5 }",
                NULL);
}

static void
test_tells_of_unread_samples (void)
{
  assert_loads (EVENTS ("{'ph':'P','ts':0,'sf':1}"), 0, "", "*has only samples*");
  assert_loads (put_json ("{'samples':[{'ts':0,'sf':1}],'traceEvents':[]}"), 0, "",
                "*has only samples*");
  assert_loads (put_json ("{'samples':[],'traceEvents':[]}"), 0, "", NULL);
  assert_loads (EVENTS ("{'ph':'P','ts':0,'sf':1}", X (a, 0, 1)), 0, "a 0 1",
                "*left out its samples (1 in all)");
  assert_loads (EVENTS ("{'ph':'s','ts':0}", X (a, 0, 1)), 0, "a 0 1",
                "*left out flows*(1 in all)");
}

static void
test_names_the_nameless (void)
{
  assert_loads (EVENTS ("{'ph':'X','ts':0,'dur':1,'name':''}"), 0, "(unnamed) 0 1", NULL);
  assert_loads (EVENTS ("{'ph':'X','ts':0,'dur':1}", "{'ph':'B','ts':1,'name':null}", E (2)), 0,
                "(unnamed) 0 1 (unnamed) 1 2", NULL);
  assert_loads (EVENTS ("{'ph':'X','ts':0,'dur':1,'name':'a\\u0000\\ud83d\\ude00\xff'}"), 0,
                "a\uFFFD😀\uFFFD 0 1", NULL);
}

static void
test_reads_names_and_ids (void)
{
  assert_loads (
      EVENTS ("{'ph':'M','name':'process_name','pid':9,'args':{'name':'idle'}}",
              "{'ph':'X','name':'a','ts':0,'dur':1,'pid':5,'tid':4}",
              "{'ph':'X','name':'b','ts':1,'dur':1,'pid':5}",
              "{'ph':'X','name':'c','ts':2,'dur':1,'pid':'GPU','tid':'stream'}",
              "{'args':{'name':'app'},'ph':'M','name':'process_name','pid':5}",
              "{'ph':'M','name':'thread_name','pid':'5','tid':4,'args':{'name':'io'}}"),
      DUMP_IDS,
      "[app 5/ 5 main] b 1 2 | [app 5/io 4] a 0 1 | [GPU 10000001/stream 10000002 main] c 2 3",
      NULL);
}

static void
test_reads_cpu_time_and_locations (void)
{
  const char *path = EVENTS (
      "{'ph':'B','name':'a','ts':0,'tts':100,'args':{'location':'C:/x.txt:12'}}",
      "{'ph':'X','name':'b','ts':1,'dur':2,'tdur':1.5,'args':{'cut':true,'location':'home'}}",
      "{'ph':'E','name':'a','ts':9,'tts':104}");
  g_autoptr (FlameProfile) profile = load (path);

  assert_loads (path, DUMP_LOCATIONS | DUMP_DETAILS,
                "a @C:/x.txt:12 0 9 cpu=4000 { b 1 3 cpu=1500 }", NULL);
  g_assert_true (profile->info.flags & FLAME_PROFILE_CPU_TIME);
}

static void
test_reads_marks_and_counters (void)
{
  assert_loads (
      EVENTS (X (a, 0, 1), "{'ph':'i','name':'new','ts':1}", "{'ph':'I','name':'old','ts':2}",
              "{'ph':'C','name':'heap','ts':3,'tid':8,'args':{'used':1.5,'free':'2','note':'x'}}",
              "{'ph':'C','name':'n','id':7,'ts':4,'args':{'value':-1}}"),
      DUMP_TRACKS,
      "a 0 1 <mark> new 1 1 <mark> old 2 2 <counter> heap free 3 3 2 "
      "<counter> heap used 3 3 1.5 <counter> n[7] 4 4 -1",
      NULL);
}

static void
test_pairs_async_events (void)
{
  assert_loads (EVENTS ("{'ph':'e','cat':'c','id':'0x1','ts':9,'tid':3}",
                        "{'ph':'b','cat':'c','id':'0x1','name':'outer','ts':0}",
                        "{'ph':'b','cat':'c','id':'0x1','name':'inner','ts':1}",
                        "{'ph':'e','cat':'c','id':'0x1','name':'inner','ts':2}",
                        "{'ph':'S','cat':'d','id':'0x1','name':'legacy','ts':3}",
                        "{'ph':'F','cat':'d','id':'0x1','name':'legacy','ts':10}"),
                DUMP_TRACKS, "<span> outer 0 9 <span> inner 1 2 <span> legacy 3 10", NULL);
  assert_loads (EVENTS ("{'ph':'b','id2':{'local':1},'name':'a','pid':1,'ts':0}",
                        "{'ph':'b','id2':{'local':1},'name':'b','pid':2,'ts':1}",
                        "{'ph':'e','id2':{'local':1},'pid':1,'ts':2}",
                        "{'ph':'e','id2':{'local':1},'pid':2,'ts':3}"),
                DUMP_TRACKS, "<span> a 0 2 | <span> b 1 3", NULL);
}

static void
test_counts_bad_events_in_one_warning (void)
{
  assert_loads (EVENTS (X (a, 1, 1), X (b, 1, -1), "7", "[1]", "{'name':'c','ts':1}",
                        "{'ph':'X','ts':'soon','dur':1}", "{'ph':'X','ts':1,'dur':'long'}",
                        "{'ph':'?','ts':1}", E (2), "{}"),
                0, "a 0 1", "“*input”: skipped 8 unreadable events, the first at line 2, column *");
  assert_refused (EVENTS ("{'a':1}", "{'b':2}"), FLAME_ERROR_INVALID,
                  "it has nothing but 2 unreadable events*");
}

static void
test_gives_what_a_short_file_has (void)
{
  static const char first[] = "{'traceEvents':[" X (a, 0, 1);
  static const char text[] = "{'traceEvents':[" X (a, 0, 1) ",\n" X (b, 1, 25) "]}";

  for (gsize length = strlen (first); length < strlen (text) - 2; length++)
    {
      g_autofree char *start = g_strndup (text, length);

      assert_loads (put_json (start), 0, "a 0 1", "“*input” stops short*");
    }

  assert_refused (put_json ("[{'name':"), FLAME_ERROR_INVALID, "at line 1, column *stops short*");
}

static void
test_forgives_a_last_comma (void)
{
  assert_loads (put_json ("[" X (a, 0, 1) ",\n]\n"), 0, "a 0 1", NULL);
  assert_loads (put_json ("{'traceEvents':[" X (a, 0, 1) ",]}"), 0, "a 0 1", NULL);
  assert_refused (put_json ("[[1,]," X (a, 0, 1) "]"), FLAME_ERROR_INVALID, "*not valid JSON*");
}

static void
test_locates_bad_json (void)
{
  g_autoptr (GString) text = g_string_new ("[");

  for (guint i = 0; i < 5000; i++)
    g_string_append (text, X (a, 0, 0) ",\n");
  g_string_append (text, "  {'name' 1}]");

  assert_refused (put_json (text->str), FLAME_ERROR_INVALID,
                  "at line 5001, column 11, it is not valid JSON (*)");
  assert_refused (put_json ("[]\n[]"), FLAME_ERROR_INVALID, "at line 2, column 1, *");
  assert_refused (put_json ("{'name':'package'}"), FLAME_ERROR_UNKNOWN_FORMAT,
                  "it is JSON, but*traceEvents*");
}

static void
test_has_limits (void)
{
  g_autofree char *brackets = g_strnfill (1000000, '[');
  g_autofree char *long_name = g_strnfill (FLAME_MAX_TOKEN_SIZE + (2 << 20), 'x');
  g_autofree char *long_value = g_strconcat ("[{'name':'", long_name, "'}]", NULL);
  g_autoptr (GString) threads = g_string_new ("[");

  for (guint i = 0; i <= FLAME_MAX_INPUT_THREADS; i++)
    g_string_append_printf (threads, "{'ph':'i','ts':0,'tid':%u},", i);

  assert_refused (put_json (brackets), FLAME_ERROR_TOO_LARGE, "at line 1, column *nests deeper*");
  assert_refused (put_json (long_value), FLAME_ERROR_TOO_LARGE, "*longer than the limit of 16 MiB");
  assert_refused (put_json (threads->str), FLAME_ERROR_TOO_LARGE, "*limit of 100000 threads");
}

static void
test_keeps_threads_of_one_id_apart (void)
{
  g_autoptr (FlameBuilder) builder = flame_builder_new ();
  g_autoptr (FlameProfile) profile = NULL;

  flame_test_add_scopes (builder, flame_builder_add_thread (builder, 1, 2), "a 0 3");
  flame_test_add_scopes (builder, flame_builder_add_thread (builder, 1, 2), "b 1 2");
  profile = flame_builder_build (builder);
  assert_loads (save (profile, "a.trace.json"), 0, "a 0 3000 | b 1000 2000", NULL);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/trace/takes-both-forms", test_takes_both_forms);
  g_test_add_func ("/trace/counts-from-the-earliest-event", test_counts_from_the_earliest_event);
  g_test_add_func ("/trace/order-makes-no-difference", test_order_makes_no_difference);
  g_test_add_func ("/trace/file-order-breaks-ties", test_file_order_breaks_ties);
  g_test_add_func ("/trace/forgives-rounding", test_forgives_rounding);
  g_test_add_func ("/trace/tells-of-overlaps", test_tells_of_overlaps);
  g_test_add_func ("/trace/cuts-what-never-ends", test_cuts_what_never_ends);
  g_test_add_func ("/trace/skips-ends-that-never-began", test_skips_ends_that_never_began);
  g_test_add_func ("/trace/pairs-an-instant-that-ends-first",
                   test_pairs_an_instant_that_ends_first);
  g_test_add_func ("/trace/tells-of-unread-samples", test_tells_of_unread_samples);
  g_test_add_func ("/trace/names-the-nameless", test_names_the_nameless);
  g_test_add_func ("/trace/reads-names-and-ids", test_reads_names_and_ids);
  g_test_add_func ("/trace/reads-cpu-time-and-locations", test_reads_cpu_time_and_locations);
  g_test_add_func ("/trace/reads-marks-and-counters", test_reads_marks_and_counters);
  g_test_add_func ("/trace/pairs-async-events", test_pairs_async_events);
  g_test_add_func ("/trace/counts-bad-events-in-one-warning",
                   test_counts_bad_events_in_one_warning);
  g_test_add_func ("/trace/gives-what-a-short-file-has", test_gives_what_a_short_file_has);
  g_test_add_func ("/trace/forgives-a-last-comma", test_forgives_a_last_comma);
  g_test_add_func ("/trace/locates-bad-json", test_locates_bad_json);
  g_test_add_func ("/trace/has-limits", test_has_limits);
  g_test_add_func ("/trace/keeps-threads-of-one-id-apart", test_keeps_threads_of_one_id_apart);

  return g_test_run ();
}
