/* Lists the stalls of a profile with their culprits, and describes each in a sentence. */

#include "libflame/analysis/flame-stalls.h"

#include <glib/gi18n-lib.h>

#include "libflame/analysis/flame-blame.h"
#include "libflame/analysis/flame-figures.h"
#include "libflame/analysis/flame-text.h"

/* A sentence leaves out parts of a longer path. */
#define MAX_NAMES 7

/* Samples can miss a tiny dispatch altogether, but its tally gives it away: it ran on each turn of
 * the spin, and no more often than the loop has turned. Names it only if no other scope did so. */
static void
blame_spin_by_calls (FlameCulprit *culprit)
{
  const FlameThread *thread = culprit->thread;
  const FlamePath *found = NULL;

  for (const FlamePath *path = thread->paths + 1; path < thread->paths + thread->n_paths; path++)
    if (path->depth == 1 && path->tally.n_calls >= 0.9 * culprit->stall->n_iterations &&
        path->tally.n_calls <= 1.1 * thread->info.n_iterations)
      {
        if (found != NULL)
          return;
        found = path;
      }

  if (found != NULL)
    culprit->n_scopes = g_array_append_val (culprit->path, found->label)->len;
}

static FlameCulprit
find_culprit (FlameProfile *profile, const FlameThread *thread, const FlameStall *stall)
{
  FlameCulprit culprit = { thread, stall, g_array_new (FALSE, FALSE, sizeof (guint32)) };
  guint32 path = flame_blame_scopes (thread, stall);

  g_array_set_size (culprit.path, thread->paths[path].depth);
  for (const FlamePath *at = &thread->paths[path]; at->depth > 0; at = &thread->paths[at->parent])
    g_array_index (culprit.path, guint32, at->depth - 1) = at->label;

  culprit.n_scopes = culprit.path->len;
  flame_blame_functions (profile, path, &culprit);
  if (culprit.path->len == 0 && (stall->event.flags & FLAME_EVENT_SPIN))
    blame_spin_by_calls (&culprit);
  return culprit;
}

static void
clear_culprit (gpointer data)
{
  g_array_unref (((FlameCulprit *) data)->path);
}

static int
compare_worst_first (gconstpointer a, gconstpointer b)
{
  return FLAME_COMPARE (flame_event_get_duration (&((const FlameCulprit *) b)->stall->event),
                        flame_event_get_duration (&((const FlameCulprit *) a)->stall->event));
}

GArray *
flame_stalls_list (FlameProfile *profile)
{
  GArray *culprits = g_array_new (FALSE, FALSE, sizeof (FlameCulprit));

  g_array_set_clear_func (culprits, clear_culprit);
  for (guint i = 0; i < profile->n_threads; i++)
    {
      const FlameThread *thread = profile->threads[i];

      for (guint j = 0; j < thread->n_stalls; j++)
        {
          FlameCulprit culprit = find_culprit (profile, thread, thread->stalls[j]);

          g_array_append_val (culprits, culprit);
        }
    }
  g_array_sort (culprits, compare_worst_first);
  return culprits;
}

gint64
flame_stalls_count (FlameProfile *profile, gint64 *stalled_ns)
{
  gint64 n_stalls = 0;
  gint64 total_ns = 0;

  for (guint i = 0; i < profile->n_threads; i++)
    {
      const FlameThread *thread = profile->threads[i];
      gint64 listed_ns = 0;

      for (guint j = 0; j < thread->n_stalls; j++)
        flame_accumulate (&listed_ns, flame_event_get_duration (&thread->stalls[j]->event));
      flame_accumulate (&n_stalls, MAX (thread->info.n_stalls, thread->n_stalls));
      flame_accumulate (&total_ns, MAX (thread->info.stalled_ns, listed_ns));
    }

  if (stalled_ns != NULL)
    *stalled_ns = total_ns;
  return n_stalls;
}

/* Each thread lists its worst stalls, so one that is not listed is no longer than those are. */
static FlameFigure
get_percentile (FlameProfile *profile, gint64 n_stalls, int percent)
{
  g_autoptr (GArray) listed = g_array_new (FALSE, FALSE, sizeof (gint64));
  gint64 n_longer = n_stalls - flame_percentile_get_rank (percent, n_stalls);
  gint64 unlisted_ns = 0;
  gint64 duration_ns;

  for (guint i = 0; i < profile->n_threads; i++)
    {
      const FlameThread *thread = profile->threads[i];
      gint64 shortest_ns = profile->info.duration_ns;

      for (guint j = 0; j < thread->n_stalls; j++)
        {
          duration_ns = flame_event_get_duration (&thread->stalls[j]->event);
          shortest_ns = MIN (shortest_ns, duration_ns);
          g_array_append_val (listed, duration_ns);
        }
      if (thread->info.n_stalls > thread->n_stalls)
        unlisted_ns = MAX (unlisted_ns, shortest_ns);
    }

  if (n_longer < listed->len)
    {
      duration_ns = flame_values_select (&g_array_index (listed, gint64, 0), listed->len,
                                         listed->len - 1 - n_longer);
      if (duration_ns >= unlisted_ns)
        return (FlameFigure){ duration_ns, FLAME_FIGURE_EXACT };
    }
  return (FlameFigure){ unlisted_ns, FLAME_FIGURE_AT_MOST };
}

FlameFigure
flame_stalls_get_figure (FlameProfile *profile, FlameColumn column)
{
  gint64 stalled_ns;
  gint64 n_stalls = flame_stalls_count (profile, &stalled_ns);

  if (column == FLAME_COLUMN_CALLS)
    return (FlameFigure){ n_stalls, FLAME_FIGURE_EXACT };
  if (column == FLAME_COLUMN_TOTAL || column == FLAME_COLUMN_SELF)
    return (FlameFigure){ stalled_ns, FLAME_FIGURE_EXACT };
  if (n_stalls == 0)
    return (FlameFigure){ profile->info.stall_ns, FLAME_FIGURE_AT_MOST };

  switch (column)
    {
    case FLAME_COLUMN_SELF_PER_CALL:
    case FLAME_COLUMN_TOTAL_PER_CALL:
      return (FlameFigure){ stalled_ns / n_stalls, FLAME_FIGURE_EXACT };
    case FLAME_COLUMN_P50:
      return get_percentile (profile, n_stalls, 50);
    case FLAME_COLUMN_P95:
      return get_percentile (profile, n_stalls, 95);
    case FLAME_COLUMN_P99:
      return get_percentile (profile, n_stalls, 99);
    case FLAME_COLUMN_MAX:
      return get_percentile (profile, n_stalls, 100);
    default:
      return (FlameFigure){ 0, FLAME_FIGURE_UNKNOWN };
    }
}

gboolean
flame_stalls_were_watched (FlameProfile *profile)
{
  for (guint i = 0; i < profile->n_threads; i++)
    if (profile->threads[i]->n_stalls > 0 ||
        (profile->info.stall_ns > 0 && profile->threads[i]->info.n_iterations > 0))
      return TRUE;
  return FALSE;
}

static char *
describe_length (const FlameEvent *event)
{
  g_autofree char *duration = flame_format_duration (flame_event_get_duration (event));

  if (event->flags & FLAME_EVENT_DIED)
    return g_strdup_printf (_ ("%s until the process died"), duration);
  if (event->flags & FLAME_EVENT_CUT)
    return g_strdup_printf (_ ("%s until the recording ended"), duration);
  if (event->flags & FLAME_EVENT_OPEN)
    return g_strdup_printf (_ ("%s and still going"), duration);
  return g_steal_pointer (&duration);
}

static char *
describe_activity (const FlameStall *stall)
{
  g_autofree char *cpu = flame_format_duration (stall->event.cpu_ns);
  g_autofree char *count = flame_format_count (stall->n_iterations);

  if (stall->event.flags & FLAME_EVENT_SPIN)
    return g_strdup_printf (g_dngettext (GETTEXT_PACKAGE, "the loop spinning through %s iteration",
                                         "the loop spinning through %s iterations",
                                         stall->n_iterations),
                            count);
  if (stall->event.cpu_ns >= flame_event_get_duration (&stall->event) / 2)
    return g_strdup (_ ("computing"));
  if (stall->event.flags & FLAME_EVENT_AWAKE)
    return g_strdup_printf (_ ("computing (with a processor for only %s)"), cpu);
  return g_strdup (_ ("waiting"));
}

static const char *
get_name (FlameProfile *profile, const FlameCulprit *culprit, guint index)
{
  return profile->labels[g_array_index (culprit->path, guint32, index)].name;
}

/* A source and the slot that is its callback read as one name. */
static gboolean
repeats_inner (FlameProfile *profile, const FlameCulprit *culprit, guint index)
{
  const char *inner = index + 1 < culprit->path->len ? get_name (profile, culprit, index + 1) : "";

  return g_str_has_prefix (inner, FLAME_PREFIX_SLOT) &&
         g_str_equal (flame_name_skip_prefix (inner), get_name (profile, culprit, index));
}

/* Which names of a path, which is not empty, the sentence has. However deep the sampled stack, it
 * has the outermost name and the innermost scope, slot and signal; the rest go from the inside. */
static gboolean *
choose_names (FlameProfile *profile, const FlameCulprit *culprit)
{
  static const char *const prefixes[] = { "", FLAME_PREFIX_SLOT, FLAME_PREFIX_SIGNAL };
  gboolean *is_chosen = g_new0 (gboolean, culprit->path->len);
  guint n_left = MAX_NAMES - 1;

  is_chosen[0] = TRUE;
  for (gsize i = 0; i < G_N_ELEMENTS (prefixes); i++)
    for (guint j = culprit->n_scopes; j-- > 0;)
      if (g_str_has_prefix (get_name (profile, culprit, j), prefixes[i]))
        {
          n_left -= !is_chosen[j];
          is_chosen[j] = TRUE;
          break;
        }

  for (guint i = culprit->path->len; i-- > 0 && n_left > 0;)
    {
      n_left -= !is_chosen[i];
      is_chosen[i] = TRUE;
    }
  return is_chosen;
}

static char *
describe_path (FlameProfile *profile, const FlameCulprit *culprit)
{
  g_autofree gboolean *is_chosen = choose_names (profile, culprit);
  GString *text = g_string_new (NULL);
  guint last = culprit->path->len - 1;

  g_string_append (text, flame_name_skip_prefix (get_name (profile, culprit, last)));
  if (culprit->system_call != 0)
    g_string_append_printf (text, _ (" (calling %s)"), profile->labels[culprit->system_call].name);

  for (guint i = last; i-- > 0;)
    if (repeats_inner (profile, culprit, i))
      is_chosen[i] = is_chosen[i + 1];
    else if (is_chosen[i])
      g_string_append_printf (text, " ← %s",
                              flame_name_skip_prefix (get_name (profile, culprit, i)));
    else if (is_chosen[i + 1])
      g_string_append (text, " ← …");
  return g_string_free (text, FALSE);
}

char *
flame_culprit_describe (FlameProfile *profile, const FlameCulprit *culprit)
{
  g_autofree char *length = describe_length (&culprit->stall->event);
  g_autofree char *activity = describe_activity (culprit->stall);
  g_autofree char *path = culprit->path->len > 0 ? describe_path (profile, culprit) : NULL;

  if (path == NULL)
    return g_strdup_printf (_ ("%s, %s, with no scope or stack sample to say where"), length,
                            activity);

  /* Translators: as in "212 ms, computing, in reflow ← on_timeout" */
  return g_strdup_printf (_ ("%s, %s, in %s"), length, activity, path);
}
