/* Saves the profile.flame and baseline.flame of docs/command.md in the current directory. */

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
save (const char *path, const char *scopes, gboolean has_stall)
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
  if (has_stall)
    add_stall (builder, thread);

  profile = flame_builder_build (builder);
  flame_profile_save (profile, path, &error);
  g_assert_no_error (error);
}

int
main (void)
{
  save ("baseline.flame",
        "open 100 130 { parse 104 116 { lookup 105 105.4 lookup 106 106.3 } } "
        "open 600 628 { parse 604 614 { lookup 605 605.5 } }",
        FALSE);
  save ("profile.flame",
        "open 100 137 { parse 104 123 { lookup 105 105.4 lookup 106 106.3 } } "
        "open 600 633 { parse 604 619 { lookup 605 605.5 } }",
        TRUE);
  return EXIT_SUCCESS;
}
