#include "tests/record/scripted.h"

#include <math.h>

#include "libflame/analysis/flame-walk.h"
#include "libflame/flame-lifecycle.h"
#include "libflame/record/flame-runtime.h"

void
scripted_init (int *argc, char ***argv, FlameSettings settings)
{
  g_test_init (argc, argv, NULL);
  settings.scripted_clock = TRUE;
  flame_lifecycle_start (&settings);
}

void
scripted_restart (void)
{
  pass_ms (1);
  flame_request_clear ();
  flame_request_start ();
  flame_apply_requests ();
}

void
scripted_stop (void)
{
  flame_request_stop ();
  flame_apply_requests ();
}

static void
run_test (gconstpointer func)
{
  scripted_restart ();
  ((GTestFunc) func) ();
}

void
scripted_add_test (const char *path, GTestFunc func)
{
  g_test_add_data_func (path, (gconstpointer) func, run_test);
}

void
pass_ms (double ms)
{
  flame_clock_advance (&flame_runtime.control->clock, llround (ms * 1e6));
}

void
work (const char *name, double ms)
{
  FLAME_SCOPE_DYNAMIC (name);

  pass_ms (ms);
}

static void
describe_event (GString *text, const char *name, const FlameEvent *event)
{
  static const char *const flag_names[] = { " cut", " open", " died", " late", " spin" };

  g_string_append_printf (text, "%s %.10g-%.10g", name, (double) event->start_ns / 1e6,
                          (double) event->end_ns / 1e6);
  for (guint i = 0; i < G_N_ELEMENTS (flag_names); i++)
    if (event->flags & 1u << i)
      g_string_append (text, flag_names[i]);
}

char *
describe_timeline (FlameProfile *profile)
{
  const FlameThread *thread = flame_profile_get_main_thread (profile);
  g_autoptr (FlameWalk) walk = thread != NULL ? flame_walk_new (profile, thread) : NULL;
  GString *text = g_string_new (NULL);
  FlameStep step;

  while (walk != NULL && flame_walk_next (walk, &step))
    if (step.kind == FLAME_STEP_ENTER)
      {
        describe_event (text, flame_profile_get_path_label (profile, thread, step.scope->id)->name,
                        step.scope);
        g_string_append (text, " { ");
      }
    else if (step.kind == FLAME_STEP_LEAVE)
      g_string_append (text, "} ");

  g_string_replace (text, "{ } ", "", 0);
  return g_strchomp (g_string_free (text, FALSE));
}

char *
describe_tracks (FlameProfile *profile, FlameTrackKind kind)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < profile->n_threads; i++)
    for (guint j = 0; j < profile->threads[i]->n_tracks; j++)
      {
        const FlameTrack *track = &profile->threads[i]->tracks[j];
        const FlameEvent *event;

        for (gsize k = 0;
             track->kind == kind && (event = flame_series_get (track->events, k)) != NULL; k++)
          {
            g_string_append (text, text->len > 0 ? ", " : "");
            describe_event (text, profile->labels[event->id].name, event);
            if (kind == FLAME_TRACK_COUNTER)
              g_string_append_printf (text, " = %g", event->value);
          }
      }
  return g_string_free (text, FALSE);
}

FlameTally
sum_tallies (FlameProfile *profile, const char *name)
{
  FlameTally sum = { 0 };

  for (guint i = 0; i < profile->n_threads; i++)
    for (guint path = 1; path < profile->threads[i]->n_paths; path++)
      if (name == NULL ||
          g_str_equal (flame_profile_get_path_label (profile, profile->threads[i], path)->name,
                       name))
        {
          const FlameTally *tally = &profile->threads[i]->paths[path].tally;

          sum.n_calls += tally->n_calls;
          sum.n_kept += tally->n_kept;
          sum.total_ns += tally->total_ns;
          sum.max_ns = MAX (sum.max_ns, tally->max_ns);
        }
  return sum;
}

void
assert_scopes_have_parents (FlameProfile *profile)
{
  for (guint i = 0; i < profile->n_threads; i++)
    for (guint row = 1; row < profile->threads[i]->n_rows; row++)
      for (gsize j = 0; j < flame_series_get_length (profile->threads[i]->rows[row]); j++)
        g_assert_nonnull (flame_scope_get_parent (
            profile->threads[i], flame_series_get (profile->threads[i]->rows[row], j)));
}
