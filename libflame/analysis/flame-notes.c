/* The sentences about a profile as a whole, which every view and report shares. */

#include "libflame/analysis/flame-notes.h"

#include <glib/gi18n-lib.h>

#include "libflame/analysis/flame-figures.h"
#include "libflame/analysis/flame-missing-names.h"
#include "libflame/analysis/flame-stalls.h"
#include "libflame/analysis/flame-text.h"

static char *
describe_dropped (FlameProfile *self)
{
  g_autofree char *count = NULL;
  g_autofree char *until = NULL;
  gint64 n_dropped = 0;
  gint64 until_ns = 0;

  for (guint i = 0; i < self->n_threads; i++)
    {
      flame_accumulate (&n_dropped, self->threads[i]->info.n_dropped);
      until_ns = MAX (until_ns, self->threads[i]->info.dropped_until_ns);
    }
  if (n_dropped <= 0 && until_ns <= 0)
    return NULL;

  /* Only scopes are counted, and what went may all have been marks, frames and the like. */
  until = flame_format_duration (until_ns);
  if (n_dropped <= 0)
    return g_strdup_printf (
        _ ("The buffer was full: the first %s was dropped from the timeline, with no scope in it."),
        until);

  count = flame_format_count (n_dropped);
  return g_strdup_printf (
      g_dngettext (GETTEXT_PACKAGE,
                   "The buffer was full: %s event in the first %s was dropped from the timeline. "
                   "Counts and totals are exact; percentiles marked ~ describe what is left.",
                   "The buffer was full: %s events in the first %s were dropped from the timeline. "
                   "Counts and totals are exact; percentiles marked ~ describe what is left.",
                   n_dropped),
      count, until);
}

static char *
describe_problem (const FlameProcess *process)
{
  g_autofree char *problem = flame_process_describe_problem (process);
  g_autofree char *who = NULL;

  if (problem == NULL)
    return NULL;

  who = process->name[0] != '\0'
            ? g_strdup_printf ("%" G_GINT64_FORMAT " (%s)", process->pid, process->name)
            : g_strdup_printf ("%" G_GINT64_FORMAT, process->pid);

  /* Translators: as in "Worker 12 (thumbnailer) died of signal 9 (SIGKILL)." */
  return g_strdup_printf (process->is_main ? _ ("Main process %s %s.") : _ ("Worker %s %s."), who,
                          problem);
}

static gboolean
has_other (FlameProfile *self)
{
  for (guint i = 0; i < self->n_threads; i++)
    {
      const FlameThread *thread = self->threads[i];

      for (guint path = 1; path < thread->n_paths; path++)
        if (thread->paths[path].tally.n_calls > 0 &&
            g_str_equal (flame_profile_get_path_label (self, thread, path)->name, FLAME_NAME_OTHER))
          return TRUE;
    }
  return FALSE;
}

static void
take_note (GPtrArray *notes, char *note)
{
  if (note != NULL)
    g_ptr_array_add (notes, note);
}

GStrv
flame_profile_get_notes (FlameProfile *self)
{
  GPtrArray *notes = g_ptr_array_new ();

  take_note (notes, describe_dropped (self));
  for (guint i = 0; i < self->n_processes; i++)
    take_note (notes, describe_problem (&self->processes[i]));

  if (has_other (self))
    take_note (notes, g_strdup (_ ("Calls past the limits on names, call paths and depth are "
                                   "counted under (other).")));
  if (self->info.flags & FLAME_PROFILE_SAMPLED)
    take_note (notes, g_strdup (_ ("This profile is made of weighted stacks: it has self and total "
                                   "times, but no single calls.")));
  if (flame_profile_get_measure (self) == FLAME_MEASURE_CPU)
    take_note (notes, g_strdup (_ ("Scopes are measured in CPU time, which leaves out waiting.")));
  flame_profile_note_missing_names (self, notes);

  g_ptr_array_add (notes, NULL);
  return (GStrv) g_ptr_array_free (notes, FALSE);
}

char *
flame_profile_describe_sources (FlameProfile *self)
{
  gboolean has_main = self->n_processes == 0 || self->processes[0].is_main;
  guint n_workers = MAX (self->n_processes, 1) - has_main;

  if (n_workers == 0)
    return g_strdup (_ ("main"));
  if (has_main)
    return g_strdup_printf (
        g_dngettext (GETTEXT_PACKAGE, "main + %u worker", "main + %u workers", n_workers),
        n_workers);
  return g_strdup_printf (g_dngettext (GETTEXT_PACKAGE, "%u worker", "%u workers", n_workers),
                          n_workers);
}

char *
flame_profile_describe_loop (FlameProfile *self)
{
  gint64 n_stalls = flame_stalls_count (self, NULL);
  g_autofree char *stalls = flame_format_count (n_stalls);
  g_autofree char *busy = NULL;
  g_autofree char *idle = NULL;
  gint64 busy_ns = 0;
  gint64 idle_ns = 0;

  for (guint i = 0; i < self->n_threads; i++)
    {
      flame_accumulate (&busy_ns, self->threads[i]->info.busy_ns);
      flame_accumulate (&idle_ns, self->threads[i]->info.idle_ns);
    }
  if (busy_ns == 0 && idle_ns == 0)
    return NULL;

  busy = flame_format_duration (busy_ns);
  idle = flame_format_duration (idle_ns);
  return g_strdup_printf (
      g_dngettext (GETTEXT_PACKAGE, "Main loop: busy for %s and idle for %s, with %s stall.",
                   "Main loop: busy for %s and idle for %s, with %s stalls.", n_stalls),
      busy, idle, stalls);
}

char *
flame_thread_describe (const FlameThread *self)
{
  g_autofree char *count = flame_format_count (self->info.n_threads);
  const char *name = self->name[0] != '\0' ? self->name : _ ("thread");

  if (self->info.is_main)
    return g_strdup (_ ("main"));
  if (self->info.n_threads > 1)
    return g_strdup_printf (
        g_dngettext (GETTEXT_PACKAGE, "%s (%s thread)", "%s (%s threads)", self->info.n_threads),
        name, count);
  return g_strdup_printf ("%s (%" G_GINT64_FORMAT ")", name, self->info.tid);
}
