#include "tests/support/flame-test-profile.h"

#include <math.h>

#include "libflame/base/flame-units.h"

static const char *const awkward_names[] = {
  "parse",
  "draw",
  "walk",
  "[SLOT] on_click",
  "[SIG] GtkLabel::notify::label",
  "übersetzen",
  "描画",
  "a \"quoted\" \\ name",
  "</script><b>&amp;",
  "one;two",
  "two\nlines",
  "\033[31mred",
  "bad \xff byte",
};

static void
add_call (FlameBuilder *builder, FlameThreadBuilder *thread, const FlameEvent *scope)
{
  gint64 duration_ns = flame_event_get_duration (scope);
  FlameTally tally;

  if (flame_duration_is_kept (duration_ns, flame_builder_get_info (builder)->min_duration_ns))
    {
      g_assert_true (flame_thread_builder_add_call (thread, scope));
      return;
    }

  tally = flame_thread_builder_get_paths (thread, NULL)[scope->id].tally;
  tally.n_calls++;
  tally.total_ns += duration_ns;
  tally.max_ns = MAX (tally.max_ns, duration_ns);
  tally.cpu_ns += scope->cpu_ns;
  tally.max_cpu_ns = MAX (tally.max_cpu_ns, scope->cpu_ns);
  flame_thread_builder_set_tally (thread, scope->id, &tally);
}

static gint64
parse_ms (const char *text)
{
  g_assert_nonnull (text);
  return llround (g_ascii_strtod (text, NULL) * 1e6);
}

void
flame_test_add_scopes (FlameBuilder *builder, FlameThreadBuilder *thread, const char *scopes)
{
  g_auto (GStrv) words = g_strsplit (scopes, " ", -1);
  guint32 parent = FLAME_ROOT_PATH;
  FlameEvent scope = { 0 };

  for (char **word = words; *word != NULL; word++)
    if (g_str_equal (*word, "{"))
      parent = scope.id;
    else if (g_str_equal (*word, "}"))
      parent = flame_thread_builder_get_paths (thread, NULL)[parent].parent;
    else if (**word != '\0')
      {
        scope.id = flame_thread_builder_add_path (
            thread, parent, flame_builder_add_label (builder, *word, NULL, 0, 0));
        scope.start_ns = parse_ms (*++word);
        scope.end_ns = parse_ms (*++word);
        add_call (builder, thread, &scope);
      }
}

static FlameThreadBuilder *
add_process (FlameBuilder *builder, gint64 pid, const char *name)
{
  FlameThreadBuilder *thread = flame_builder_add_thread (builder, pid, pid);

  flame_builder_set_process (builder, &(FlameProcess){ .pid = pid, .name = name });
  flame_thread_builder_set_name (thread, "main");
  flame_thread_builder_get_info (thread)->is_main = TRUE;
  return thread;
}

FlameProfile *
flame_test_profile_new (const char *scopes, gint64 min_duration_ns)
{
  g_autoptr (FlameBuilder) builder = flame_builder_new ();

  flame_builder_get_info (builder)->min_duration_ns = min_duration_ns;
  flame_test_add_scopes (builder, add_process (builder, 100, "test"), scopes);
  return flame_builder_build (builder);
}

typedef struct
{
  FlameBuilder *builder;
  GRand *rand;
  guint n_names;
  guint max_depth;
  gboolean is_regular; /* as in a real program, a scope calls few others, so paths repeat */
} Generator;

static guint32
pick_label (Generator *self)
{
  return g_rand_int_range (self->rand, 1, self->n_names + 1);
}

static gint64
pick_step (Generator *self)
{
  return g_rand_int_range (self->rand, 1, g_rand_boolean (self->rand) ? 300000 : 3000000);
}

/* Returns when the last scope ends. A scope's CPU time is half of its length. */
static gint64
add_random_scopes (Generator *self, FlameThreadBuilder *thread, guint n_scopes)
{
  g_autofree FlameEvent *open = g_new0 (FlameEvent, self->max_depth + 1);
  gboolean has_cpu = flame_builder_get_info (self->builder)->flags & FLAME_PROFILE_CPU_TIME;
  gint64 now_ns = 0;
  guint depth = 0;

  while (n_scopes > 0 || depth > 0)
    {
      now_ns += pick_step (self);
      if (n_scopes > 0 && depth < self->max_depth && (depth == 0 || g_rand_boolean (self->rand)))
        {
          guint32 parent = open[depth].id;
          guint32 label = pick_label (self);

          if (self->is_regular)
            label = 1 + (parent * 7 + label % 3) % self->n_names;
          open[++depth] =
              (FlameEvent){ .start_ns = now_ns,
                            .id = flame_thread_builder_add_path (thread, parent, label) };
          n_scopes--;
          continue;
        }

      open[depth].end_ns = now_ns;
      open[depth].cpu_ns = has_cpu ? flame_event_get_duration (&open[depth]) / 2 : 0;
      open[depth].flags = n_scopes == 0 && depth == 1 && has_cpu ? FLAME_EVENT_CUT : 0;
      add_call (self->builder, thread, &open[depth--]);
    }
  return now_ns;
}

static void
add_random_tracks (Generator *self, FlameThreadBuilder *thread)
{
  for (FlameTrackKind kind = 0; kind < FLAME_N_TRACK_KINDS; kind++)
    {
      gboolean is_instant = kind == FLAME_TRACK_MARKS || kind == FLAME_TRACK_COUNTER;
      FlameEvent event = { 0 };

      for (int i = g_rand_int_range (self->rand, 0, 8); i > 0; i--)
        {
          event.id = pick_label (self);
          event.start_ns =
              (kind == FLAME_TRACK_SPANS ? event.start_ns : event.end_ns) + pick_step (self);
          event.end_ns = event.start_ns + (is_instant ? 0 : pick_step (self));
          event.flags = kind == FLAME_TRACK_FRAMES && i == 2 ? FLAME_EVENT_LATE : 0;
          if (kind == FLAME_TRACK_COUNTER)
            event.value = g_rand_double_range (self->rand, -10, 1000);
          g_assert_true (flame_thread_builder_add_event (thread, kind, &event));
        }
    }
}

static void
add_random_stall (Generator *self, FlameThreadBuilder *thread, gint64 start_ns)
{
  g_autoptr (FlameStall) stall = flame_stall_new ();
  FlameThreadInfo *info = flame_thread_builder_get_info (thread);
  gint64 duration_ns = 50 * FLAME_NS_PER_MS + 10 * pick_step (self);
  FlameEvent scope = { .start_ns = start_ns + 1000, .end_ns = start_ns + duration_ns - 1000 };

  scope.id = flame_thread_builder_add_path (thread, FLAME_ROOT_PATH, pick_label (self));
  add_call (self->builder, thread, &scope);

  stall->event = (FlameEvent){ .start_ns = start_ns,
                               .end_ns = start_ns + duration_ns,
                               .cpu_ns = 15 * pick_step (self) };
  stall->n_iterations = 1;
  g_array_append_val (stall->scopes, scope);
  for (guint i = 0; i < 3; i++)
    {
      FlameSample sample = { start_ns, pick_step (self), scope.id, .state = i };
      guint32 frames[] = {
        flame_builder_add_label (self->builder, "g_main_context_dispatch", NULL, 0,
                                 FLAME_LABEL_SYSTEM),
        flame_builder_add_label (self->builder, "on_timeout", "main.c", 7, 0),
        pick_label (self),
      };

      for (guint j = 0; j < G_N_ELEMENTS (frames); j++)
        {
          FlameStackFrame frame = { 0x1000 + i,
                                    flame_builder_add_module (self->builder, "/opt/app", "c0ffee"),
                                    frames[j], j };

          sample.stack = flame_builder_add_stack (self->builder, sample.stack,
                                                  flame_builder_add_frame (self->builder, &frame));
        }
      g_assert_true (flame_thread_builder_add_sample (thread, &sample));
    }

  g_assert_true (flame_thread_builder_add_stall (thread, stall));
  info->n_stalls++;
  info->n_iterations += 10;
  info->stalled_ns += duration_ns;
  info->busy_ns += duration_ns;
  info->idle_ns += 1000;
}

FlameProfile *
flame_test_profile_new_random (guint32 seed)
{
  g_autoptr (FlameBuilder) builder = flame_builder_new ();
  g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
  Generator generator = { builder, rand, G_N_ELEMENTS (awkward_names), 6, FALSE };

  *flame_builder_get_info (builder) = (FlameProfileInfo){
    .started_at_us = G_GINT64_CONSTANT (1700000000000000),
    .min_duration_ns = g_rand_boolean (rand) ? FLAME_NS_PER_MS : 0,
    .stall_ns = 50 * FLAME_NS_PER_MS,
    .flags = g_rand_boolean (rand) ? FLAME_PROFILE_CPU_TIME : 0,
  };
  for (guint i = 0; i < generator.n_names; i++)
    flame_builder_add_label (builder, awkward_names[i], i % 3 ? "src/app.c" : NULL,
                             i % 3 ? 10 * i : 0, 0);

  for (gint64 pid = 100, last = pid + 100 * g_rand_int_range (rand, 0, 3); pid <= last; pid += 100)
    {
      FlameThreadBuilder *thread = add_process (builder, pid, pid == 100 ? "test" : "worker");
      gint64 end_ns = add_random_scopes (&generator, thread, g_rand_int_range (rand, 1, 80));

      add_random_tracks (&generator, thread);
      for (int i = 0, n = g_rand_int_range (rand, 0, 3); i < n; i++)
        add_random_stall (&generator, thread, end_ns + i * 100 * FLAME_NS_PER_MS);

      for (int i = g_rand_int_range (rand, 0, 3); i > 0; i--)
        {
          thread = flame_builder_add_thread (builder, pid, pid + i);
          flame_thread_builder_set_name (thread, awkward_names[pick_label (&generator) - 1]);
          add_random_scopes (&generator, thread, g_rand_int_range (rand, 1, 30));
        }

      if (pid == 300)
        flame_builder_set_process (builder,
                                   &(FlameProcess){ pid, "worker", "was killed by signal 9" });
    }
  return flame_builder_build (builder);
}

FlameProfile *
flame_test_profile_new_large (FlameTestShape shape, guint n_scopes)
{
  g_autoptr (FlameBuilder) builder = flame_builder_new ();
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  FlameThreadBuilder *thread = add_process (builder, 100, "test");
  guint n_names = shape == FLAME_TEST_SHAPE_NAMES     ? n_scopes
                  : shape == FLAME_TEST_SHAPE_TYPICAL ? 40
                                                      : 10;
  gboolean is_deep = shape == FLAME_TEST_SHAPE_DEEP;
  FlameEvent scope = { 0 };

  for (guint i = 0; i < n_names; i++)
    {
      g_autofree char *name = g_strdup_printf ("function_%u", i);

      flame_builder_add_label (builder, name, "src/app.c", i + 1, 0);
    }

  if (shape == FLAME_TEST_SHAPE_TYPICAL)
    add_random_scopes (&(Generator){ builder, rand, n_names, 8, TRUE }, thread, n_scopes);
  else
    for (gint64 i = 0; i < n_scopes; i++)
      {
        scope.id = flame_thread_builder_add_path (thread, is_deep ? scope.id : FLAME_ROOT_PATH,
                                                  1 + i % n_names);
        scope.start_ns = i * 3 * FLAME_NS_PER_MS;
        scope.end_ns = is_deep ? (2 * n_scopes - i) * 3 * FLAME_NS_PER_MS
                               : scope.start_ns + 2 * FLAME_NS_PER_MS;
        add_call (builder, thread, &scope);
      }
  return flame_builder_build (builder);
}

static guint32
add_frames (FlameBuilder *builder, guint32 stack, const char *text)
{
  g_auto (GStrv) names = g_strsplit (text, ";", -1);

  for (char **name = names; *name != NULL; name++)
    {
      g_auto (GStrv) parts = g_strsplit (*name, "@", 2);
      gboolean is_system = g_str_has_prefix (*name, "g_");
      FlameStackFrame frame = {
        .module =
            flame_builder_add_module (builder, is_system ? "/usr/lib/libglib.so" : "/opt/test", ""),
        .label = flame_builder_add_label (builder, parts[0], parts[1], 0,
                                          is_system ? FLAME_LABEL_SYSTEM : 0),
      };

      stack = flame_builder_add_stack (builder, stack, flame_builder_add_frame (builder, &frame));
    }
  return stack;
}

void
flame_test_add_sample (FlameBuilder *builder,
                       FlameThreadBuilder *thread,
                       gint64 time_ns,
                       gint64 weight_ns,
                       FlameSampleState state,
                       const char *where)
{
  g_auto (GStrv) parts = g_strsplit_set (where, ":|", 3);
  g_auto (GStrv) scopes = g_strsplit (parts[0], ";", -1);
  FlameSample sample = { time_ns, weight_ns, .state = state };

  for (char **name = scopes; *name != NULL; name++)
    sample.path = flame_thread_builder_add_path (
        thread, sample.path, flame_builder_add_label (builder, *name, NULL, 0, 0));

  sample.stack = add_frames (builder, 0, g_strchug (parts[1]));
  if (parts[2] != NULL)
    {
      sample.outer_stack = sample.stack;
      sample.stack = add_frames (builder, sample.stack, parts[2]);
    }
  flame_thread_builder_add_sample (thread, &sample);
  flame_thread_builder_add_to_totals (thread, &sample);
}
