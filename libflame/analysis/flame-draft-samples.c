/* Hangs samples below the scopes that were open.
 *
 * A scope's time is measured, and a sample's only estimated. So samples explain a scope's self time
 * and never add to it: if they weigh more, they all shrink to fit, and if they weigh less, the rest
 * stays with the scope.
 *
 * The graph of a range lacks the calls that were too short for the timeline. A sample in such a
 * call hangs below the innermost scope that was kept, with the missing scopes as its first frames.
 */

#include "libflame/analysis/flame-draft.h"
#include "libflame/analysis/flame-figures.h"
#include "libflame/analysis/flame-sample-frames.h"
#include "libflame/analysis/flame-show.h"
#include "libflame/model/flame-pool.h"

/* Equal samples, summed. All but the weight is the key in a pool. */
typedef struct
{
  guint32 host; /* the path whose self time they explain */
  guint32 path;
  guint32 stack;
  guint32 outer_stack;
  guint32 state;
  guint32 padding;
  gint64 weight_ns;
} Sum;

typedef struct
{
  FlameTrie *draft;
  FlameProfile *profile;
  const FlameThread *thread;
  FlameHost *hosts;
} Hanging;

static gboolean
timeline_has_call (const FlameThread *thread, guint32 path, gint64 time_ns)
{
  guint row = thread->paths[path].depth - 1;
  const FlameEvent *scope;

  if (row >= thread->n_rows)
    return FALSE;

  scope = flame_series_get (thread->rows[row], flame_series_find (thread->rows[row], time_ns - 1));
  return scope != NULL && scope->id == path && scope->start_ns <= time_ns;
}

static FlamePool *
sum_samples (FlameProfile *profile, const FlameThread *thread, const FlameRange *range)
{
  FlamePool *sums = flame_pool_new (offsetof (Sum, weight_ns), sizeof (Sum));
  gboolean shows_scopes = flame_profile_shows_scopes (profile);
  const FlameSample *samples = thread->sample_totals;
  guint n_samples = thread->n_sample_totals;

  if (range != NULL)
    samples = flame_thread_find_samples (thread, &(FlameEvent){ range->start_ns, range->end_ns },
                                         &n_samples);

  for (guint i = 0; i < n_samples; i++)
    {
      const FlameSample *sample = &samples[i];
      Sum key = { .stack = sample->stack, .state = sample->state };

      if (!flame_profile_counts_sample (profile, sample))
        continue;

      /* The functions that the profiler calls must not pass for the application's. */
      if (shows_scopes &&
          g_str_equal (flame_profile_get_path_label (profile, thread, sample->path)->name,
                       FLAME_NAME_PROFILER))
        key.stack = 0;

      if (shows_scopes)
        {
          key.host = key.path = sample->path;
          key.outer_stack = sample->outer_stack;
        }
      while (range != NULL && key.host != FLAME_ROOT_PATH &&
             !timeline_has_call (thread, key.host, sample->time_ns))
        key.host = thread->paths[key.host].parent;

      flame_accumulate (&((Sum *) flame_pool_ensure (sums, &key))->weight_ns, sample->weight_ns);
    }
  return sums;
}

/* The labels that hang below the host, outermost first, from the index @first on. */
static GArray *
list_frames (Hanging *self, const Sum *sum, const FlameSample *sample, guint *first)
{
  GArray *frames = flame_sample_list_frames (self->profile, self->thread, sample, first);
  const FlamePath *paths = self->thread->paths;
  guint n_missing = paths[sum->path].depth - paths[sum->host].depth;
  g_autofree guint32 *missing = g_new (guint32, n_missing);

  for (guint32 path = sum->path, i = n_missing; i > 0; path = paths[path].parent)
    missing[--i] = paths[path].label;
  return g_array_insert_vals (frames, *first, missing, n_missing);
}

static void
hang (Hanging *self, const Sum *sum, gint64 time_ns)
{
  FlameSample sample = {
    .path = sum->path, .stack = sum->stack, .state = sum->state, .outer_stack = sum->outer_stack
  };
  guint first;
  g_autoptr (GArray) frames = list_frames (self, sum, &sample, &first);
  FlameHost *host = &self->hosts[sum->host];
  gint64 cpu_ns = flame_sample_is_waiting (&sample) ? 0 : time_ns;
  guint32 index = host->node;
  gboolean was_system = FALSE;
  FlameNode *node = NULL;

  for (guint i = first; i < frames->len; i++)
    {
      guint32 label = g_array_index (frames, guint32, i);
      gboolean is_system = (self->profile->labels[label].flags & FLAME_LABEL_SYSTEM) != 0;

      if (!(self->profile->folds_libraries && is_system && was_system))
        {
          index = flame_draft_descend (self->draft, self->profile, index, label, FLAME_FUNCTION);
          node = flame_trie_get (self->draft, index);
          flame_draft_locate (node, self->profile, label, time_ns);
          flame_accumulate (&node->cpu_ns, cpu_ns);
        }
      was_system = is_system;
    }

  if (node == NULL)
    return;

  flame_accumulate (&node->self_ns, time_ns);
  host->self_ns -= time_ns;
  if (sum->host != FLAME_ROOT_PATH)
    {
      node = flame_trie_get (self->draft, host->node);
      node->self_ns -= time_ns;
      flame_accumulate (&node->sampled_ns, time_ns);
    }
}

void
flame_draft_hang_samples (FlameTrie *draft,
                          FlameProfile *profile,
                          const FlameThread *thread,
                          const FlameRange *range,
                          FlameHost *hosts)
{
  g_autoptr (FlamePool) pool = sum_samples (profile, thread, range);
  g_autofree double *crowding = g_new0 (double, thread->n_paths); /* weight for each ns of a host */
  const Sum *sums = flame_pool_get (pool, 0);
  guint n_sums = flame_pool_get_length (pool);
  Hanging hanging = { draft, profile, thread, hosts };

  for (const Sum *sum = sums + 1; sum < sums + n_sums; sum++)
    crowding[sum->host] += (double) sum->weight_ns;
  for (guint i = 0; i < thread->n_paths; i++)
    crowding[i] /= (double) MAX (hosts[i].self_ns, 1);

  for (const Sum *sum = sums + 1; sum < sums + n_sums; sum++)
    {
      gint64 time_ns = sum->weight_ns;

      if (crowding[sum->host] > 1)
        time_ns = MIN ((double) time_ns / crowding[sum->host], (double) FLAME_MAX_TIME_NS);
      time_ns = MIN (time_ns, hosts[sum->host].self_ns);
      if (time_ns > 0)
        hang (&hanging, sum, time_ns);
    }
}
