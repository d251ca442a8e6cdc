/* Saves the profile.flame, baseline.flame, sampled.flame and scrolling.flame of docs/command.md in
 * the current directory, and troubled.flame, which has a slow start-up, a wait for a lock and a
 * stop. */

#include "libflame/base/flame-units.h"
#include "tests/support/flame-test-profile.h"

#define MS FLAME_NS_PER_MS

static void
add_stall (FlameBuilder *builder, FlameThreadBuilder *thread)
{
  g_autoptr (FlameStall) stall = flame_stall_new ();
  FlameEvent scope = { .start_ns = 1500 * MS, .end_ns = 1712 * MS };
  FlameSample sample = { scope.start_ns, 160 * MS };
  guint32 function = flame_builder_add_label (builder, "reflow", "layout.c", 88, 0);

  sample.path = scope.id = flame_thread_builder_add_path (
      thread, FLAME_ROOT_PATH, flame_builder_add_label (builder, "on_timeout", NULL, 0, 0));
  stall->event = (FlameEvent){ scope.start_ns, scope.end_ns, { 209 * MS } };
  stall->n_iterations = 1;
  g_array_append_val (stall->scopes, scope);
  sample.stack = flame_builder_add_named_stack (builder, 0, function);
  flame_thread_builder_add_sample (thread, &sample);

  flame_thread_builder_add_call (thread, &scope);
  flame_thread_builder_add_stall (thread, stall);
}

static void
add_stall_and_samples (FlameBuilder *builder, FlameThreadBuilder *thread)
{
  static const struct
  {
    int time_ms;
    int weight_ms;
    const char *where;
  } samples[] = {
    { 90, 80, ": main;load_fonts" },
    { 120, 30, "open;parse: main;open;parse|next_token" },
    { 135, 24, "open: main;open|g_file_get_contents;g_read" },
  };

  add_stall (builder, thread);
  for (gsize i = 0; i < G_N_ELEMENTS (samples); i++)
    flame_test_add_sample (builder, thread, samples[i].time_ms * MS, samples[i].weight_ms * MS,
                           FLAME_SAMPLE_COMPUTING, samples[i].where);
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

/* Every fourth frame is late. */
static void
add_frames_and_spans (FlameBuilder *builder, FlameThreadBuilder *thread)
{
  add_stall (builder, thread);
  add_event (builder, thread, FLAME_TRACK_SPANS, "load", (FlameEvent){ 100 * MS, 240 * MS });

  for (gint64 i = 0; i < 24; i++)
    {
      gint64 start_ns = 700 * MS + i * 30 * MS;
      gint64 paint_ns = i % 4 == 0 ? 17 * MS + i * MS / 4 : 2 * MS;
      gint64 end_ns = start_ns + 4 * MS + paint_ns;

      add_event (builder, thread, FLAME_TRACK_FRAMES, "frame",
                 (FlameEvent){ start_ns, end_ns, .interval_ns = FLAME_NS_PER_S / 60 });
      add_event (builder, thread, FLAME_TRACK_PHASES, "layout",
                 (FlameEvent){ start_ns, end_ns - paint_ns });
      add_event (builder, thread, FLAME_TRACK_PHASES, "paint",
                 (FlameEvent){ end_ns - paint_ns, end_ns });
      flame_test_add_sample (builder, thread, start_ns, 4 * MS, FLAME_SAMPLE_COMPUTING,
                             ": TextView.allocate");
      flame_test_add_sample (builder, thread, end_ns - paint_ns, paint_ns, FLAME_SAMPLE_COMPUTING,
                             ": TextView.snapshot;draw_gutter");
    }
}

static void
save (const char *path, const char *scopes, void (*add_more) (FlameBuilder *, FlameThreadBuilder *))
{
  g_autoptr (FlameBuilder) builder = flame_builder_new ();
  FlameThreadBuilder *thread = flame_builder_add_thread (builder, 4711, 4711);
  FlameThreadInfo *info = flame_thread_builder_get_info (thread);
  g_autoptr (FlameProfile) profile = NULL;
  g_autoptr (GError) error = NULL;

  flame_builder_set_process (builder, &(FlameProcess){ .pid = 4711, .name = "editor" });
  *flame_builder_get_info (builder) = (FlameProfileInfo){
    .started_at_us = G_GINT64_CONSTANT (1706702400) * G_USEC_PER_SEC,
    .duration_ns = 2000 * MS,
    .min_duration_ns = MS,
    .stall_ns = 50 * MS,
  };
  info->is_main = TRUE;
  info->n_iterations = 120;
  info->busy_ns = 310 * MS;
  info->idle_ns = 1690 * MS;

  flame_test_add_scopes (builder, thread, scopes);
  if (add_more != NULL)
    add_more (builder, thread);

  profile = flame_builder_build (builder);
  flame_profile_save (profile, path, &error);
  g_assert_no_error (error);
}

static FlameStall *
create_range (gint64 start_ms, gint64 end_ms, gint64 cpu_ms)
{
  FlameStall *stall = flame_stall_new ();

  stall->event = (FlameEvent){ start_ms * MS, end_ms * MS, { cpu_ms * MS } };
  return stall;
}

static void
save_troubled (void)
{
  static const struct
  {
    const char *function;
    FlameSample sample;
  } samples[] = {
    { "load_settings", { 0, 300 * MS, .state = FLAME_SAMPLE_COMPUTING } },
    { "doze", { 300 * MS, 100 * MS, .state = FLAME_SAMPLE_WAITING } },
    { "read_cache", { 500 * MS, 200 * MS, .state = FLAME_SAMPLE_BLOCKED } },
    { "rebuild_cache", { 500 * MS, 200 * MS, .state = FLAME_SAMPLE_BLOCKER, .blocker_tid = 2 } },
    { NULL, { 1000 * MS, 500 * MS, .state = FLAME_SAMPLE_STOPPED } },
  };
  g_autoptr (FlameBuilder) builder = flame_builder_new ();
  FlameThreadBuilder *thread = flame_builder_add_thread (builder, 1, 1);
  g_autoptr (FlameStall) startup = create_range (0, 400, 300);
  g_autoptr (FlameStall) locked = create_range (500, 700, 0);
  g_autoptr (FlameStall) stopped = create_range (1000, 1501, 1);
  g_autoptr (FlameProfile) profile = NULL;
  g_autoptr (GError) error = NULL;

  *flame_builder_get_info (builder) = (FlameProfileInfo){
    .stall_ns = 50 * MS,
    .flags = FLAME_PROFILE_CPU_TIMERS | FLAME_PROFILE_SANDBOXED,
    .n_missing_processes = 2,
    .sample_rate = 1000,
    .n_computing_samples = 75,
    .unsampled_ns = 4 * MS,
  };
  flame_thread_builder_get_info (thread)->is_main = TRUE;
  flame_thread_builder_set_name (flame_builder_add_thread (builder, 1, 2), "indexer");
  flame_thread_builder_set_startup (thread, startup);
  flame_thread_builder_add_stall (thread, locked);
  flame_thread_builder_add_stall (thread, stopped);
  flame_test_add_scopes (builder, thread, "jump 800 801");
  flame_thread_builder_set_path_flags (thread, 1, FLAME_PATH_ASTRAY);

  for (gsize i = 0; i < G_N_ELEMENTS (samples); i++)
    {
      FlameSample sample = samples[i].sample;

      if (samples[i].function != NULL)
        sample.stack = flame_builder_add_named_stack (
            builder, 0, flame_builder_add_label (builder, samples[i].function, NULL, 0, 0));
      flame_thread_builder_add_sample (thread, &sample);
      flame_thread_builder_add_to_totals (thread, &sample);
    }

  profile = flame_builder_build (builder);
  flame_profile_save (profile, "troubled.flame", &error);
  g_assert_no_error (error);
}

int
main (void)
{
  const char *scopes = "open 100 137 { parse 104 123 { lookup 105 105.4 lookup 106 106.3 } } "
                       "open 600 633 { parse 604 619 { lookup 605 605.5 } }";

  save ("baseline.flame",
        "open 100 130 { parse 104 116 { lookup 105 105.4 lookup 106 106.3 } } "
        "open 600 628 { parse 604 614 { lookup 605 605.5 } }",
        NULL);
  save ("profile.flame", scopes, add_stall);
  save ("sampled.flame", scopes, add_stall_and_samples);
  save ("scrolling.flame", scopes, add_frames_and_spans);
  save_troubled ();
  return EXIT_SUCCESS;
}
