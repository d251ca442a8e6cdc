#include "libflame/formats/io/flame-input.h"
#include "tests/formats/files.h"

#define CHAINS                                                             \
  "# cmdline : perf record -g ./app\n"                                     \
  "my app  12  100.000250:     250000 cpu-clock:ppp: \n"                   \
  "\tffffffff816d3c8b clear_page+0x3b ([kernel.kallsyms])\n"               \
  "\t            11fc f(int, char (*) [2])+0x13 (/opt/my app (deleted))\n" \
  "\t            1240 main+0x30 (/opt/my app (deleted))\n"                 \
  "\n"                                                                     \
  "pool 2 1.5  14  100.000100:     100000 cpu-clock:ppp: \n"               \
  "\t            1323 helper+0xc3 (inlined)\n"                             \
  "\t            2000 [unknown] (/usr/lib/libz.so.1)\n"                    \
  "\t    7f690c6f2ad7 [unknown] ([unknown])\n"                             \
  "\n"

static const char *
put_text (const char *text)
{
  return put_file ("input", text, -1);
}

static void
test_reads_call_chains (void)
{
  const char *path = put_text (CHAINS);
  g_autoptr (FlameProfile) profile = load (path);
  const FlameSample *sample = profile->threads[0]->samples;
  const FlameStack *stack = &profile->stacks[sample->stack];
  const FlameStackFrame *caller = &profile->frames[profile->stacks[stack->caller].frame];

  assert_samples (path, DUMP_IDS,
                  "[my app 12/my app 12 main] main;f(int, char (*) [2]);clear_page 250 | "
                  "[my app 12/pool 2 1.5 14] [unknown];[libz.so.1];helper 100",
                  NULL);

  g_assert_cmpint (sample->time_ns, ==, 150000);
  g_assert_cmpuint (sample->state, ==, FLAME_SAMPLE_COMPUTING);
  g_assert_cmpstr (profile->modules[caller->module].path, ==, "/opt/my app (deleted)");
  g_assert_cmpuint (profile->labels[caller->label].flags, ==, 0);
  g_assert_cmpuint (profile->labels[profile->frames[stack->frame].label].flags, ==,
                    FLAME_LABEL_SYSTEM);
  g_assert_cmpuint (profile->info.flags, ==, 0);
}

static void
test_reads_samples_without_chains (void)
{
  assert_samples (put_text ("   cc  5/5 [001]  1.000001:  1000 task-clock:u:  4010 a+0x1 (/cc)\n"
                            "  cc.c:12\n"
                            "   cc  5/5 [000]  1.000002:  2000 task-clock:u:  4020 b\n"
                            "   ld  7/8 [000]  1.000003:  9000 task-clock:u:\n"
                            "   ld  7/7 [000]  1.000004: PERF_RECORD_COMM exec: ld:7/7\n"),
                  DUMP_IDS, "[ 7/ld 8] [unknown] 9 | [cc 5/cc 5 main] a 1, b 2", NULL);
}

static void
test_tells_a_period_from_an_address (void)
{
  assert_samples (put_text ("a 1 1.0: 7 4010 f (/a)\na 1 1.1: 4020 add (/a)\na 1 1.2: 9\n\t10 g\n"),
                  0, "f 7, add 1, g 9", NULL);
}

static void
test_estimates_the_time_of_cycles (void)
{
  const char *path = put_text ("a 1 1.001: 3000 cpu_core/cycles/P: 10 f (/a)\n"
                               "a 1 1.002: 3000 cpu_atom/cycles/P: 10 f (/a)\n"
                               "a 1 1.004: 6000 cpu_core/cycles/P: 20 g (/a)\n"
                               "a 1 9.000: 3000 cpu_core/cycles/P: 10 f (/a)\n");
  g_autoptr (FlameProfile) profile = load (path);

  assert_samples (path, 0, "f 3000, g 2000", NULL);
  g_assert_cmpuint (profile->info.flags, ==, FLAME_PROFILE_ESTIMATED);
  assert_samples (put_text ("a 1 1.000: cpu-clock: 10 f (/a)\na 1 1.010: cpu-clock: 10 f (/a)\n"),
                  0, "f 20000", NULL);
}

static void
test_counts_are_marked_as_such (void)
{
  const char *path = put_text ("a 1 [000] 1.0: sched:sched_switch: prev_comm=a ==> next_pid=0\n"
                               "\t10 schedule (/k)\n\n"
                               "a 1 [000] 2.0: sched:sched_switch: prev_comm=a ==> next_pid=0\n"
                               "\t10 schedule (/k)\n\n");
  g_autoptr (FlameProfile) profile = load (path);
  g_autoptr (FlameProfile) again = load (save (profile, "a.flame"));

  assert_samples (path, 0, "schedule 2", NULL);
  g_assert_cmpuint (again->info.flags, ==, FLAME_PROFILE_COUNTS);
}

static void
test_takes_one_event_and_says_so (void)
{
  assert_samples (put_text ("a 1 1.0:    7 page-faults: 10 touch (/a)\n"
                            "a 1 1.1:    7 page-faults: 10 touch (/a)\n"
                            "a 1 1.2: 5000   cpu-clock: 20 spin (/a)\n"),
                  0, "spin 5", "*samples of cpu-clock, and left out those of page-faults (2)*");
}

static void
test_tells_of_what_it_cannot_read (void)
{
  assert_samples (put_text ("Warning:\na 1 1.0: 5000 cpu-clock:\n\t10 f (/a)\n\tnonsense\n"), 0,
                  "f 5", "*skipped 2 unreadable lines, the first at line 1");
  assert_refused (put_text ("a 1 cycles:\n\t10 f (/a)\n\n"), FLAME_ERROR_INVALID,
                  "*perf script*add tid and time*");
}

static void
test_has_limits (void)
{
  g_autoptr (GString) deep = g_string_new ("a 1 1.0: 1 cycles:\n");
  g_autoptr (GString) events = g_string_new (NULL);
  g_autoptr (GString) threads = g_string_new (NULL);

  for (guint i = 0; i <= FLAME_MAX_INPUT_DEPTH; i++)
    g_string_append (deep, "\t10 f (/a)\n");
  for (guint i = 0; i <= 1000; i++)
    g_string_append_printf (events, "a 1 1.0: 1 r%u:\n", i);
  for (guint i = 0; i <= FLAME_MAX_INPUT_THREADS; i++)
    g_string_append_printf (threads, "a %u 1.0: 1 cycles:\n", i);

  assert_refused (put_text (deep->str), FLAME_ERROR_TOO_LARGE, "*deeper than*");
  assert_refused (put_text (events->str), FLAME_ERROR_TOO_LARGE, "*1000 kinds of event");
  assert_refused (put_text (threads->str), FLAME_ERROR_TOO_LARGE, "*100000 threads");
  assert_refused (put_text ("a 1 1.0: 2000000000000000000 cpu-clock:\n"), FLAME_ERROR_TOO_LARGE,
                  "*36 years");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/perf/reads-call-chains", test_reads_call_chains);
  g_test_add_func ("/perf/reads-samples-without-chains", test_reads_samples_without_chains);
  g_test_add_func ("/perf/tells-a-period-from-an-address", test_tells_a_period_from_an_address);
  g_test_add_func ("/perf/estimates-the-time-of-cycles", test_estimates_the_time_of_cycles);
  g_test_add_func ("/perf/counts-are-marked-as-such", test_counts_are_marked_as_such);
  g_test_add_func ("/perf/takes-one-event-and-says-so", test_takes_one_event_and_says_so);
  g_test_add_func ("/perf/tells-of-what-it-cannot-read", test_tells_of_what_it_cannot_read);
  g_test_add_func ("/perf/has-limits", test_has_limits);

  return g_test_run ();
}
