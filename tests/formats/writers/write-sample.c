/* write-sample NAME FILE [--prune PERCENT] [--filter TEXT]: saves a profile whose figures the tests
 * know, in the format that FILE implies. */

#include <locale.h>

#include "libflame/base/flame-units.h"
#include "libflame/formats/flame-format.h"
#include "tests/support/flame-test-profile.h"

#define MS FLAME_NS_PER_MS

static const char *const hostile_names[] = {
  "</script><script>document.title='owned'</script>",
  "<!--<script>",
  "<img src=x onerror=\"document.title='owned'\">",
  "&amp; ]]> {{data}} %s%n",
  "a \"quoted\" name\\",
  "\\N\\l one;two",
  "two\nfn=(1) lines\r",
  "\033[31mred\x1f",
  "bad \xff byte",
  "not XML \xef\xbf\xbf",
  "描画 🔥",
  "(7) numbered",
  "(all)",
  "__proto__",
  " ",
};

static FlameThreadBuilder *
add_process (FlameBuilder *builder, FlameProcess process)
{
  FlameThreadBuilder *thread;

  flame_builder_set_process (builder, &process);
  thread = flame_builder_add_thread (builder, process.pid, process.pid);
  flame_thread_builder_get_info (thread)->is_main = TRUE;
  return thread;
}

static guint32
add_path (FlameBuilder *builder, FlameThreadBuilder *thread, guint32 parent, const char *name)
{
  return flame_thread_builder_add_path (thread, parent,
                                        flame_builder_add_label (builder, name, NULL, 0, 0));
}

/* Name number i, from 1, takes i × 10 ms. The last is 100,000 characters long. */
static FlameProfile *
make_hostile (void)
{
  g_autoptr (FlameBuilder) builder = flame_builder_new ();
  g_autofree char *long_name = g_strnfill (100000, '"');
  FlameThreadBuilder *thread =
      add_process (builder, (FlameProcess){ 100, hostile_names[0], hostile_names[6], TRUE });
  guint32 parent = add_path (builder, thread, FLAME_ROOT_PATH, "main");

  for (guint i = 0; i <= G_N_ELEMENTS (hostile_names); i++)
    {
      const char *name = i < G_N_ELEMENTS (hostile_names) ? hostile_names[i] : long_name;
      guint32 label = flame_builder_add_label (builder, name, "<b>\n\".c", 7, 0);

      flame_thread_builder_set_tally (thread, flame_thread_builder_add_path (thread, parent, label),
                                      &(FlameTally){ .n_calls = 1, .total_ns = (i + 1) * 10 * MS });
    }

  return flame_builder_build (builder);
}

static void
add_sample (FlameBuilder *builder,
            FlameThreadBuilder *thread,
            guint32 path,
            const char *name,
            gint64 weight)
{
  guint32 label = flame_builder_add_label (builder, name, NULL, 0, 0);

  flame_thread_builder_add_sample (
      thread,
      &(FlameSample){ 2000 * MS, weight, path, flame_builder_add_named_stack (builder, 0, label) });
}

static void
add_stalls (FlameBuilder *builder, FlameThreadBuilder *thread)
{
  g_autoptr (FlameStall) bare = flame_stall_new ();
  g_autoptr (FlameStall) sampled = flame_stall_new ();
  guint32 path = add_path (builder, thread, FLAME_ROOT_PATH, "on_timeout");
  FlameEvent scope = { .start_ns = 2000 * MS, .end_ns = 2200 * MS, .id = path };

  bare->event = (FlameEvent){ .start_ns = 1000 * MS, .end_ns = 1060 * MS };
  sampled->event = (FlameEvent){ .start_ns = 2000 * MS, .end_ns = 2200 * MS, .cpu_ns = 190 * MS };
  g_array_append_val (sampled->scopes, scope);
  add_sample (builder, thread, path, "reflow", 90 * MS);
  add_sample (builder, thread, path, "shape", 30 * MS);

  flame_thread_builder_add_call (thread, &scope);
  flame_thread_builder_add_stall (thread, bare);
  flame_thread_builder_add_stall (thread, sampled);
}

/* Stalls, a full buffer, a dead worker, and more calls than 32 bits can count. */
static FlameProfile *
make_eventful (void)
{
  g_autoptr (FlameBuilder) builder = flame_builder_new ();
  FlameThreadBuilder *thread = add_process (builder, (FlameProcess){ 100, "test", NULL, TRUE });
  guint32 tick = flame_builder_add_label (builder, "tick", "src/clock.c", 12, 0);

  flame_builder_get_info (builder)->stall_ns = 50 * MS;
  flame_thread_builder_get_info (thread)->n_dropped = 1234;
  flame_thread_builder_get_info (thread)->dropped_until_ns = 500 * MS;
  flame_thread_builder_set_tally (
      thread, flame_thread_builder_add_path (thread, FLAME_ROOT_PATH, tick),
      &(FlameTally){ .n_calls = G_GINT64_CONSTANT (5000000000), .total_ns = 9800 * MS });
  add_stalls (builder, thread);
  add_process (builder, (FlameProcess){ 200, "helper", "was killed by signal 9" });

  return flame_builder_build (builder);
}

static FlameProfile *
make_with_flags (FlameProfileFlags flags)
{
  g_autoptr (FlameBuilder) builder = flame_builder_new ();
  FlameThreadBuilder *thread = flame_builder_add_thread (builder, 100, 100);

  flame_builder_get_info (builder)->flags = flags;
  flame_thread_builder_set_tally (
      thread, add_path (builder, thread, FLAME_ROOT_PATH, "work"),
      &(FlameTally){ .n_calls = 1, .total_ns = 9 * MS, .cpu_ns = 2 * MS });
  return flame_builder_build (builder);
}

/* With @n_light more functions, each lighter than the one before. */
static FlameProfile *
make_sampled (guint n_light)
{
  g_autoptr (FlameBuilder) builder = flame_builder_new ();
  FlameThreadBuilder *thread = flame_builder_add_thread (builder, 100, 100);

  flame_test_add_scopes (builder, thread, "open 0 60");
  flame_test_add_sample (builder, thread, 50 * MS, 50 * MS, FLAME_SAMPLE_COMPUTING,
                         "open: main;open|g_sort;g_merge");
  flame_test_add_sample (builder, thread, 100 * MS, 40 * MS, FLAME_SAMPLE_COMPUTING, ": main;open");
  for (guint i = 0; i < n_light; i++)
    {
      g_autofree char *where = g_strdup_printf (": main;light_%u", i);

      flame_test_add_sample (builder, thread, 100 * MS, n_light - i, FLAME_SAMPLE_COMPUTING, where);
    }
  return flame_builder_build (builder);
}

/* Each scope is called "n" and its length. Many of these lie halfway between two spellings. */
static FlameProfile *
make_roundings (void)
{
  static const gint64 lengths_ns[] = { 0,      999,    1005,   1125,   1375,   12250,
                                       100500, 101500, 999499, 999500, 1234567 };
  g_autoptr (FlameBuilder) builder = flame_builder_new ();
  FlameThreadBuilder *thread = flame_builder_add_thread (builder, 100, 100);

  for (gint64 factor = 1; factor <= FLAME_NS_PER_S; factor *= 1000)
    for (gsize i = 0; i < G_N_ELEMENTS (lengths_ns); i++)
      {
        g_autofree char *name = g_strdup_printf ("n%" G_GINT64_FORMAT, lengths_ns[i] * factor);

        flame_thread_builder_set_tally (
            thread, add_path (builder, thread, FLAME_ROOT_PATH, name),
            &(FlameTally){ .n_calls = 1, .total_ns = lengths_ns[i] * factor });
      }
  return flame_builder_build (builder);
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

/* After a start-up of 30 ms, a frame begins every 100 ms, at a refresh interval of 20 ms. It lays
 * out for 2 ms and paints for 3 ms. But every @late_step-th paints for 30 ms and a microsecond for
 * each frame before it, in a C++ function below the scope "draw". There is one span. */
static FlameProfile *
make_frames (guint n_frames, guint late_step)
{
  static const FlameLabel gutter = { "View::gutter", "view.cc", 7,
                                     .full_name = "View<int>::gutter(bool)" };
  g_autoptr (FlameBuilder) builder = flame_builder_new ();
  g_autoptr (FlameStall) startup = flame_stall_new ();
  FlameThreadBuilder *thread = add_process (builder, (FlameProcess){ 100, "test", NULL, TRUE });
  guint32 draw = add_path (builder, thread, FLAME_ROOT_PATH, "draw");
  guint32 stack =
      flame_builder_add_named_stack (builder, 0, flame_builder_copy_label (builder, &gutter));

  flame_builder_get_info (builder)->stall_ns = 90 * MS;
  flame_thread_builder_get_info (thread)->n_iterations = n_frames;
  startup->event.end_ns = 30 * MS;
  flame_thread_builder_set_startup (thread, startup);
  add_event (builder, thread, FLAME_TRACK_SPANS, "download", (FlameEvent){ 0, 700 * MS });

  for (gint64 i = 1; i <= n_frames; i++)
    {
      gboolean is_late = i % late_step == 0;
      gint64 start_ns = i * 100 * MS;
      gint64 paint_ns = start_ns + 2 * MS;
      gint64 end_ns = paint_ns + (is_late ? 30 * MS + (i - 1) * FLAME_NS_PER_US : 3 * MS);

      add_event (builder, thread, FLAME_TRACK_FRAMES, "",
                 (FlameEvent){ start_ns, end_ns, .interval_ns = 20 * MS });
      add_event (builder, thread, FLAME_TRACK_PHASES, "layout", (FlameEvent){ start_ns, paint_ns });
      add_event (builder, thread, FLAME_TRACK_PHASES, "paint", (FlameEvent){ paint_ns, end_ns });
      flame_thread_builder_add_call (thread, &(FlameEvent){ paint_ns, end_ns, .id = draw });
      flame_thread_builder_add_sample (
          thread, &(FlameSample){ start_ns, 2 * MS, .state = FLAME_SAMPLE_COMPUTING });
      if (is_late)
        flame_thread_builder_add_sample (thread, &(FlameSample){ paint_ns, end_ns - paint_ns, draw,
                                                                 stack, FLAME_SAMPLE_COMPUTING });
    }
  return flame_builder_build (builder);
}

static FlameProfile *
make_sample (const char *name)
{
  if (g_str_equal (name, "calls"))
    return flame_test_profile_new (
        "open 0 60 { read 0 10 parse 10 50 { parse 12 42 { eval 14 34 { parse 16 26 } } } } "
        "save 100 140 { read 100 102 tiny 102 102.5 tiny 103 103.5 write 110 140 }",
        MS);
  if (g_str_equal (name, "empty"))
    return flame_test_profile_new ("", MS);
  if (g_str_equal (name, "hostile"))
    return make_hostile ();
  if (g_str_equal (name, "eventful"))
    return make_eventful ();
  if (g_str_equal (name, "weighted"))
    return make_with_flags (FLAME_PROFILE_SAMPLED);
  if (g_str_equal (name, "sampled"))
    return make_sampled (0);
  if (g_str_equal (name, "sampled-widely"))
    return make_sampled (21000);
  if (g_str_equal (name, "healthy"))
    return make_frames (10, G_MAXUINT);
  if (g_str_equal (name, "late"))
    return make_frames (10, 4);
  if (g_str_equal (name, "often-late"))
    return make_frames (30000, 100);
  if (g_str_equal (name, "roundings"))
    return make_roundings ();
  if (g_str_equal (name, "cpu"))
    return make_with_flags (FLAME_PROFILE_CPU_TIME);
  if (g_str_equal (name, "deep"))
    return flame_test_profile_new_large (FLAME_TEST_SHAPE_DEEP, 20000);
  if (g_str_equal (name, "names"))
    return flame_test_profile_new_large (FLAME_TEST_SHAPE_NAMES, 20000);

  return flame_test_profile_new_random (g_ascii_strtoull (name, NULL, 10));
}

int
main (int argc, char **argv)
{
  FlameWriteOptions options = FLAME_WRITE_OPTIONS_INIT;
  g_autofree char *filter = NULL;
  const GOptionEntry entries[] = {
    { "prune", 0, 0, G_OPTION_ARG_DOUBLE, &options.prune_percent },
    { "filter", 0, 0, G_OPTION_ARG_STRING, &filter },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GOptionContext) context = g_option_context_new ("NAME FILE");
  g_autoptr (FlameProfile) profile = NULL;
  g_autoptr (GError) error = NULL;

  setlocale (LC_NUMERIC, "");
  g_option_context_add_main_entries (context, entries, NULL);
  g_option_context_parse (context, &argc, &argv, &error);
  g_assert_no_error (error);
  g_assert_cmpint (argc, ==, 3);

  options.filter = filter;
  profile = make_sample (argv[1]);
  flame_profile_write (profile, argv[2], NULL, &options, NULL, &error);
  g_assert_no_error (error);
  return EXIT_SUCCESS;
}
