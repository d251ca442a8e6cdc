/* Prints a file, or what a process has stored, a tab-separated line for each thing in it. */

#include <stdio.h>
#include <stdlib.h>

#include "libflame/analysis/flame-stalls.h"
#include "libflame/collect/flame-programs.h"

#define NUMBER "\t%" G_GINT64_FORMAT

static void
print_event (const char *kind, const FlameThread *thread, const char *name, const FlameEvent *event)
{
  printf ("%s\t%s" NUMBER NUMBER NUMBER NUMBER "\t%u\n", kind, name, thread->info.pid,
          event->start_ns, flame_event_get_duration (event), event->cpu_ns, event->flags);
}

static void
append_stack (GString *text, FlameProfile *profile, guint32 stack)
{
  g_autoptr (GArray) labels = flame_profile_list_stack (profile, stack);

  for (guint i = 0; i < labels->len; i++)
    g_string_append_printf (text, " > %s",
                            profile->labels[g_array_index (labels, guint32, i)].name);
}

/* As "thread/scope > outermost > ... > innermost", with the depth of the stack outside the scope.
 */
static void
print_sample (const char *kind,
              FlameProfile *profile,
              const FlameThread *thread,
              const FlameSample *sample)
{
  gboolean is_blocker = sample->state >= FLAME_SAMPLE_BLOCKER;
  g_autoptr (GArray) outer =
      flame_profile_list_stack (profile, is_blocker ? 0 : sample->outer_stack);
  g_autoptr (GString) text = g_string_new (NULL);

  append_stack (text, profile, sample->stack);
  printf ("%s\t%s/%s%s" NUMBER "\t%u\t%u\n", kind, thread->name,
          flame_profile_get_path_label (profile, thread, sample->path)->name, text->str,
          sample->weight_ns, sample->state, is_blocker ? sample->blocker_tid : outer->len);
}

static void
print_thread (FlameProfile *profile, const FlameThread *thread)
{
  const FlameEvent *scope;

  printf ("thread\t%s" NUMBER NUMBER NUMBER "\n", thread->name, thread->info.pid,
          thread->info.n_dropped, thread->info.tid);
  for (guint path = 1; path < thread->n_paths; path++)
    printf ("tally\t%s" NUMBER NUMBER NUMBER NUMBER "\n",
            flame_profile_get_path_label (profile, thread, path)->name, thread->info.pid,
            thread->paths[path].tally.n_calls, thread->paths[path].tally.total_ns,
            thread->paths[path].tally.cpu_ns);

  for (guint i = 0; i < thread->n_samples; i++)
    print_sample ("sample", profile, thread, &thread->samples[i]);
  for (guint i = 0; i < thread->n_sample_totals; i++)
    print_sample ("total", profile, thread, &thread->sample_totals[i]);

  for (guint row = 0; row < thread->n_rows; row++)
    for (gsize i = 0; (scope = flame_series_get (thread->rows[row], i)) != NULL; i++)
      print_event ("scope", thread, flame_profile_get_path_label (profile, thread, scope->id)->name,
                   scope);
}

static void
print_stalls (FlameProfile *profile)
{
  g_autoptr (GArray) culprits = flame_stalls_list (profile);

  for (guint i = 0; i < culprits->len; i++)
    {
      const FlameCulprit *culprit = &g_array_index (culprits, FlameCulprit, i);
      g_autoptr (GString) path = g_string_new (NULL);

      for (guint j = 0; j < culprit->main.path->len; j++)
        g_string_append_printf (
            path, "%s%s", j > 0 ? " > " : "",
            profile->labels[g_array_index (culprit->main.path, guint32, j)].name);
      print_event ("stall", culprit->thread, path->str, &culprit->stall->event);
    }
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (FlameProfile) profile = NULL;

  g_assert_cmpint (argc, ==, 2);
  profile = g_ascii_isdigit (argv[1][0]) ? flame_recover ((GPid) strtol (argv[1], NULL, 10), &error)
                                         : flame_profile_load (argv[1], &error);
  g_assert_no_error (error);

  for (const FlameProcess *process = profile->processes;
       process < profile->processes + profile->n_processes; process++)
    {
      g_autofree char *problem = flame_process_describe_problem (process);

      printf ("process\t%s" NUMBER "\n", problem ?: "", process->pid);
    }
  for (guint i = 0; i < profile->n_threads; i++)
    print_thread (profile, profile->threads[i]);
  print_stalls (profile);
  printf ("sampling\t" NUMBER NUMBER NUMBER "\t%u\n", profile->info.sample_rate,
          profile->info.n_computing_samples, profile->info.unsampled_ns, profile->info.flags);
  return 0;
}
