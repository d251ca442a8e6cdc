#include "tests/formats/files.h"

#define NODES                                                                               \
  "{'nodes':["                                                                              \
  "{'id':1,'callFrame':{'functionName':'(root)'},'children':[7,3]},"                        \
  "{'id':3,'callFrame':{'functionName':'(idle)','lineNumber':-1},'hitCount':1},"            \
  "{'id':7,'callFrame':{'functionName':'','url':'file:///my%20app/a.js','lineNumber':11}}," \
  "{'id':9,'parent':7,'callFrame':{'functionName':'parse'},'hitCount':3}]"

static void
test_a_sample_lasts_until_the_next (void)
{
  const char *path = put_json (NODES ",'startTime':1000,'endTime':2000,"
                                     "'samples':[7,9,3,9],'timeDeltas':[100,50,200,400]}");
  g_autoptr (FlameProfile) profile = load (path);
  const FlameSample *samples = profile->threads[0]->samples;
  const FlameLabel *label =
      &profile->labels[profile->frames[profile->stacks[samples[0].stack].frame].label];

  assert_samples (path, 0, "(anonymous a.js:12) 50, (anonymous a.js:12);parse 450, (idle) 400",
                  NULL);
  g_assert_cmpint (profile->info.duration_ns, ==, 1000000);
  g_assert_cmpint (samples[0].time_ns, ==, 150000 - 1);
  g_assert_cmpuint (samples[2].state, ==, FLAME_SAMPLE_WAITING);
  g_assert_cmpstr (label->file, ==, "/my app/a.js");
  g_assert_cmpuint (label->line, ==, 12);
}

static void
test_sorts_samples_by_time (void)
{
  assert_samples (put_json (NODES ",'endTime':100,'samples':[3,7],'timeDeltas':[30,-20]}"), 0,
                  "(anonymous a.js:12) 20, (idle) 70", NULL);
}

static void
test_hits_share_the_length (void)
{
  g_autoptr (FlameProfile) counted = load (put_json (NODES "}"));

  g_assert_cmpuint (counted->info.flags, ==, FLAME_PROFILE_COUNTS);
  assert_samples (put_json (NODES ",'startTime':0,'endTime':400}"), 0,
                  "(idle) 100, (anonymous a.js:12);parse 300", NULL);
}

static void
test_counts_what_it_cannot_read (void)
{
  assert_samples (put_json (NODES ",'endTime':40,'samples':[3,99,3],'timeDeltas':[10,10,10]}"), 0,
                  "(idle) 20, 10", "*skipped 1 unreadable event");
  assert_samples (put_json (NODES ",'endTime':900,'samples':[3,3,7],'timeDeltas':[10,10]}"), 0,
                  "(idle) 10", "*skipped 1 unreadable event");
}

static void
test_refuses_a_cycle (void)
{
  assert_refused (put_json ("{'nodes':[{'id':1,'callFrame':{},'hitCount':1,'children':[1]}]}"),
                  FLAME_ERROR_TOO_LARGE, "*deeper than*");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/cpuprofile/a-sample-lasts-until-the-next", test_a_sample_lasts_until_the_next);
  g_test_add_func ("/cpuprofile/sorts-samples-by-time", test_sorts_samples_by_time);
  g_test_add_func ("/cpuprofile/hits-share-the-length", test_hits_share_the_length);
  g_test_add_func ("/cpuprofile/counts-what-it-cannot-read", test_counts_what_it_cannot_read);
  g_test_add_func ("/cpuprofile/refuses-a-cycle", test_refuses_a_cycle);

  return g_test_run ();
}
