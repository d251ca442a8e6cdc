#include "libflame/analysis/flame-stalls.h"
#include "libflame/base/flame-units.h"
#include "tests/support/flame-test-profile.h"

#define MS FLAME_NS_PER_MS
#define LOOP "_start main *g_main_loop_run *g_main_context_dispatch "

/* A stall from 100 to 300 ms. Paths and stacks are names with spaces between them; in a path "+"
 * is a space, and in a stack "*" marks a function of a system library. "@" gives a line. */
typedef struct
{
  const char *name;
  const char *expected;
  struct
  {
    const char *path;
    int start_ms;
    int end_ms;
  } scopes[4];
  struct
  {
    int weight_ms;
    const char *path;
    const char *stack;
  } samples[4];
  int cpu_ms;
  guint32 flags;
} Case;

/* clang-format off */
static const Case cases[] = {
  { "scopes-come-before-samples",
    "200 ms, computing, in reflow ← GtkLabel::notify::label ← on_timeout",
    { { "on_timeout", 100, 300 }, { "on_timeout [SIG]+GtkLabel::notify::label", 101, 299 } },
    { { 150, "on_timeout [SIG]+GtkLabel::notify::label",
        LOOP "on_timeout *gtk_label_set_text *g_signal_emit reflow" } },
    .cpu_ms = 190 },
  { "a-slot-is-not-named-twice",
    "200 ms, waiting, in nap (calling g_usleep) ← on_click",
    { { "[SLOT]+on_click", 100, 300 } },
    { { 150, "[SLOT]+on_click", LOOP "outer on_click nap *g_usleep *nanosleep" } } },
  { "a-slot-that-ends-in-a-call-is-given-that-call",
    "200 ms, waiting, in on_label (calling g_usleep) ← tick",
    { { "tick [SLOT]+on_label", 100, 300 } },
    { { 150, "tick [SLOT]+on_label",
        LOOP "tick *g_object_thaw_notify *g_closure_invoke *g_usleep *nanosleep" } } },
  { "the-function-around-a-scope-is-not-put-inside-it",
    "200 ms, waiting, in reflow ← outer",
    { { "outer@22", 100, 300 } },
    { { 150, "outer@22", LOOP "caller@30 on_timeout@20 reflow@10" } } },
  { "the-function-around-a-scope-is-named-if-it-is-the-last",
    "200 ms, waiting, in on_timeout (calling g_usleep) ← outer",
    { { "outer@22", 100, 300 } },
    { { 150, "outer@22", LOOP "caller@30 on_timeout@20 *g_usleep" } } },
  { "a-scope-around-the-loop-hides-no-function",
    "200 ms, waiting, in reflow ← on_timeout ← run",
    { { "run@42", 0, 300 } },
    { { 150, "run@42", "main@40 *g_main_context_dispatch on_timeout@20 reflow@10" } } },
  { "a-source-and-its-slot-are-one-name-but-a-recursion-is-not",
    "200 ms, waiting, in walk ← walk ← on_idle",
    { { "on_idle [SLOT]+on_idle walk walk", 100, 300 } } },
  { "the-heaviest-stack-wins",
    "200 ms, waiting, in heavy ← tick",
    .samples = { { 60, "", LOOP "tick light" }, { 45, "", LOOP "tick heavy *malloc" },
                 { 45, "", LOOP "tick heavy *free" } } },
  { "self-time-outweighs-a-child",
    "200 ms, waiting, in outer",
    { { "outer", 100, 300 }, { "outer inner", 100, 160 } } },
  { "scopes-are-clipped-to-the-stall",
    "200 ms, waiting, in inside",
    { { "before", 0, 150 }, { "inside", 150, 290 } } },
  { "calls-of-one-path-add-up",
    "200 ms, waiting, in twice",
    { { "twice", 100, 160 }, { "once", 160, 240 }, { "twice", 240, 300 } } },
  { "short-calls-are-named-by-few-samples",
    "200 ms, waiting, in tiny ← outer",
    { { "outer", 100, 300 }, { "outer long", 100, 160 } },
    { { 20, "outer tiny", LOOP "tiny" }, { 2, "outer", LOOP "outer" } } },
  { "an-open-scope-is-named-by-its-children",
    "200 ms and still going, waiting, in child ← open",
    { { "open child", 100, 290 } },
    .flags = FLAME_EVENT_OPEN },
  { "system-frames-are-the-last-resort",
    "200 ms until the process died, waiting, in measure ← gtk_widget_allocate",
    .samples = { { 150, "", LOOP "*libgtk.so+0x10 *gtk_widget_allocate *measure" } },
    .flags = FLAME_EVENT_DIED },
  { "a-stripped-library-is-better-than-nothing",
    "200 ms, waiting, in libgtk.so+0x10",
    .samples = { { 150, "", LOOP "*libgtk.so+0x10" } } },
  { "a-nested-loop-is-not-the-fault-of-its-caller",
    "200 ms, waiting, in inner",
    .samples = { { 150, "", LOOP "dialog *g_main_loop_run *g_main_context_dispatch inner" } } },
  { "a-private-loop-that-waits-is-the-fault-of-its-caller",
    "200 ms, waiting, in ask (calling g_dbus_proxy_call_sync)",
    .samples = { { 150, "",
        LOOP "ask *g_dbus_proxy_call_sync *g_main_loop_run *libglib.so+0x10 *__poll" } } },
  { "a-long-path-loses-its-middle",
    "200 ms until the recording ended, waiting, in i ← h ← g ← f ← e ← d ← … ← a",
    { { "a b c d e f g h i", 100, 300 } },
    .flags = FLAME_EVENT_CUT },
  { "a-deep-stack-does-not-crowd-out-the-handler",
    "200 ms, waiting, in h ← g ← f ← … ← work ← on_click ← clicked ← … ← source",
    { { "source [SIG]+released [SIG]+clicked [SLOT]+on_click work", 100, 300 } },
    { { 150, "source [SIG]+released [SIG]+clicked [SLOT]+on_click work", LOOP "a b c d e f g h" } } },
  { "a-spin-is-told-as-one",
    "200 ms, the loop spinning through 40,000 iterations, in on_idle",
    .samples = { { 10, "", LOOP "on_idle" }, { 140, "", "_start main *g_main_loop_run *poll" } },
    .flags = FLAME_EVENT_SPIN },
  { "a-spin-is-the-fault-of-its-tiny-scope",
    "200 ms, the loop spinning through 40,000 iterations, in tick",
    .samples = { { 10, "tick", LOOP "tick" }, { 140, "", "_start main *g_main_loop_run *poll" } },
    .flags = FLAME_EVENT_SPIN },
  { "the-entry-point-is-not-named",
    "200 ms, waiting, in main (calling sleep)",
    .samples = { { 150, "", "_start *__libc_start_main main *sleep" } } },
  { "a-busy-machine-does-not-turn-computing-into-waiting",
    "200 ms, computing (with a processor for only 60 ms), in reflow",
    .samples = { { 150, "", LOOP "reflow" } },
    .cpu_ms = 60, .flags = FLAME_EVENT_AWAKE },
  { "some-computing-does-not-hide-a-wait",
    "200 ms, waiting, in load (calling read)",
    .samples = { { 50, "", LOOP "load" }, { 100, "", LOOP "load *read" } },
    .cpu_ms = 60 },
  { "no-evidence-is-admitted",
    "200 ms, waiting, with no scope or stack sample to say where" },
};
/* clang-format on */

static guint32
add_label (FlameBuilder *builder, const char *text, const char *file)
{
  gboolean is_system = *text == '*';
  g_auto (GStrv) parts = g_strsplit (text + is_system, "@", 2);

  return flame_builder_add_label (builder, parts[0], parts[1] != NULL ? file : NULL,
                                  parts[1] != NULL ? g_ascii_strtoull (parts[1], NULL, 10) : 0,
                                  is_system ? FLAME_LABEL_SYSTEM : 0);
}

static guint32
add_path (FlameBuilder *builder, FlameThreadBuilder *thread, const char *text)
{
  g_auto (GStrv) names = g_strsplit (text, " ", -1);
  guint32 path = FLAME_ROOT_PATH;

  for (char **name = names; *name != NULL; name++)
    path = flame_thread_builder_add_path (
        thread, path, add_label (builder, g_strdelimit (*name, "+", ' '), "../app.c"));
  return path;
}

static void
add_sample (FlameBuilder *builder,
            FlameThreadBuilder *thread,
            FlameSample sample,
            const char *stack)
{
  g_auto (GStrv) names = g_strsplit (stack, " ", -1);

  for (char **name = names; *name != NULL; name++)
    sample.stack = flame_builder_add_named_stack (builder, sample.stack,
                                                  add_label (builder, *name, "/src/app.c"));
  g_assert_true (flame_thread_builder_add_sample (thread, &sample));
}

static void
test_case (gconstpointer data)
{
  const Case *self = data;
  g_autoptr (FlameBuilder) builder = flame_builder_new ();
  FlameThreadBuilder *thread = flame_builder_add_thread (builder, 1, 1);
  g_autoptr (FlameStall) stall = flame_stall_new ();
  g_autoptr (FlameProfile) profile = NULL;
  g_autoptr (GArray) culprits = NULL;
  g_autofree char *sentence = NULL;

  stall->event = (FlameEvent){ 100 * MS, 300 * MS, { self->cpu_ms * MS }, 0, self->flags };
  stall->n_iterations = 40000;
  for (guint i = 0; self->scopes[i].path != NULL; i++)
    {
      FlameEvent scope = { self->scopes[i].start_ms * MS, self->scopes[i].end_ms * MS,
                           .id = add_path (builder, thread, self->scopes[i].path) };

      g_array_append_val (stall->scopes, scope);
    }
  for (guint i = 0; self->samples[i].path != NULL; i++)
    add_sample (builder, thread,
                (FlameSample){ 100 * MS, self->samples[i].weight_ms * MS,
                               add_path (builder, thread, self->samples[i].path) },
                self->samples[i].stack);

  g_assert_true (flame_thread_builder_add_stall (thread, stall));
  profile = flame_builder_build (builder);
  culprits = flame_stalls_list (profile);
  sentence = flame_culprit_describe (profile, &g_array_index (culprits, FlameCulprit, 0));
  g_assert_cmpstr (sentence, ==, self->expected);
}

static void
test_an_unsampled_spin_is_known_by_its_calls (void)
{
  static const gint64 n_calls[] = { 3, 39999, 1000000, 40000 };
  static const char *const names[] = { "rare", "on_idle", "hot", "rival" };
  g_autoptr (FlameBuilder) builder = flame_builder_new ();
  FlameThreadBuilder *thread = flame_builder_add_thread (builder, 1, 1);
  g_autoptr (FlameStall) stall = flame_stall_new ();

  stall->event = (FlameEvent){ 0, 1000 * MS, .flags = FLAME_EVENT_SPIN };
  stall->n_iterations = 40000;
  flame_thread_builder_get_info (thread)->n_iterations = 40100;
  flame_thread_builder_add_stall (thread, stall);

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    {
      g_autoptr (FlameProfile) profile = NULL;
      g_autoptr (GArray) culprits = NULL;
      g_autofree char *sentence = NULL;

      flame_thread_builder_set_tally (thread, add_path (builder, thread, names[i]),
                                      &(FlameTally){ n_calls[i] });
      profile = flame_builder_build (builder);
      culprits = flame_stalls_list (profile);
      sentence = flame_culprit_describe (profile, &g_array_index (culprits, FlameCulprit, 0));
      g_assert_true (g_str_has_suffix (sentence, i == 1 || i == 2 ? "in on_idle" : "to say where"));
    }
}

static void
test_all_are_listed_worst_first (void)
{
  for (guint32 seed = 0; seed < 100; seed++)
    {
      g_autoptr (FlameProfile) profile = flame_test_profile_new_random (seed);
      g_autoptr (GArray) culprits = flame_stalls_list (profile);
      gint64 longest_ns = G_MAXINT64;
      gint64 stalled_ns;

      g_assert_cmpint (flame_stalls_count (profile, &stalled_ns), ==, culprits->len);
      for (guint i = 0; i < culprits->len; i++)
        {
          const FlameEvent *event = &g_array_index (culprits, FlameCulprit, i).stall->event;

          g_assert_cmpint (flame_event_get_duration (event), <=, longest_ns);
          longest_ns = flame_event_get_duration (event);
          stalled_ns -= longest_ns;
        }
      g_assert_cmpint (stalled_ns, ==, 0);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *path = g_strconcat ("/stalls/", cases[i].name, NULL);

      g_test_add_data_func (path, &cases[i], test_case);
    }
  g_test_add_func ("/stalls/all-are-listed-worst-first", test_all_are_listed_worst_first);
  g_test_add_func ("/stalls/an-unsampled-spin-is-known-by-its-calls",
                   test_an_unsampled_spin_is_known_by_its_calls);
  return g_test_run ();
}
