/* Finds the thread that a stalled one waited for, and what it was doing. */

#include "libflame/analysis/flame-blame.h"
#include "libflame/analysis/flame-figures.h"

static gboolean
names_blocker (const FlameSample *sample)
{
  return sample->state == FLAME_SAMPLE_BLOCKER || sample->state == FLAME_SAMPLE_LIKELY_BLOCKER;
}

static guint32
find_heaviest (const FlameSample *samples, guint n_samples, gint64 *heaviest_ns)
{
  g_autoptr (GHashTable) weights = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  guint32 heaviest = 0;

  for (guint i = 0; i < n_samples; i++)
    if (names_blocker (&samples[i]))
      {
        gpointer key = GUINT_TO_POINTER (samples[i].blocker_tid);
        gint64 *weight_ns = g_hash_table_lookup (weights, key);

        if (weight_ns == NULL)
          g_hash_table_insert (weights, key, weight_ns = g_new0 (gint64, 1));
        flame_accumulate (weight_ns, samples[i].weight_ns);
        if (*weight_ns > *heaviest_ns)
          {
            heaviest = samples[i].blocker_tid;
            *heaviest_ns = *weight_ns;
          }
      }
  return heaviest;
}

static const FlameThread *
find_thread (FlameProfile *profile, gint64 pid, gint64 tid)
{
  for (guint i = 0; i < profile->n_threads; i++)
    if (profile->threads[i]->info.pid == pid && profile->threads[i]->info.tid == tid)
      return profile->threads[i];
  return NULL;
}

/* A thread that computed through the wait has samples of its own, which have its scopes too. */
static gboolean
blame_own_samples (FlameProfile *profile, FlameBlocker *blocker, const FlameStall *wait)
{
  g_autoptr (GArray) chosen = g_array_new (FALSE, FALSE, sizeof (FlameSample));
  guint n_samples;
  const FlameSample *samples =
      flame_thread_find_samples (blocker->thread, &wait->event, &n_samples);
  gint64 sampled_ns = 0;
  guint32 path;

  for (guint i = 0; i < n_samples; i++)
    if (flame_sample_is_own (&samples[i]))
      flame_accumulate (&sampled_ns, samples[i].weight_ns);
  if (sampled_ns < flame_event_get_duration (&wait->event) / 2)
    return FALSE;

  path = flame_blame_scopes (blocker->thread, wait, &blocker->part);
  for (guint i = 0; i < n_samples; i++)
    if (flame_sample_is_own (&samples[i]) && samples[i].path == path)
      g_array_append_val (chosen, samples[i]);
  flame_blame_functions (profile, blocker->thread, chosen, FALSE, &blocker->part);
  return TRUE;
}

/* From the first sample in which the thread was blocked to the end of the last. */
static FlameStall *
find_wait (const FlameStall *stall, const FlameSample *samples, guint n_samples)
{
  FlameStall *wait = flame_stall_new ();

  wait->event = stall->event;
  wait->event.flags = 0;
  for (guint i = 0, n_blocked = 0; i < n_samples; i++)
    if (samples[i].state == FLAME_SAMPLE_BLOCKED)
      {
        if (n_blocked++ == 0)
          wait->event.start_ns = samples[i].time_ns;
        wait->event.end_ns = MIN (flame_add_saturating (samples[i].time_ns, samples[i].weight_ns),
                                  stall->event.end_ns);
      }
  return wait;
}

FlameBlocker
flame_blame_blocker (FlameProfile *profile, const FlameCulprit *culprit)
{
  FlameBlocker blocker = { .part.path = g_array_new (FALSE, FALSE, sizeof (guint32)) };
  g_autoptr (GArray) stacks = g_array_new (FALSE, FALSE, sizeof (FlameSample));
  g_autoptr (FlameStall) wait = NULL;
  guint n_samples;
  const FlameSample *samples =
      flame_thread_find_samples (culprit->thread, &culprit->stall->event, &n_samples);
  gint64 blocked_ns = 0;
  gint64 certain_ns = 0;
  guint32 tid = find_heaviest (samples, n_samples, &blocked_ns);

  if (tid == 0 || blocked_ns < FLAME_MIN_CAUSE * culprit->own_ns)
    return blocker;

  for (guint i = 0; i < n_samples; i++)
    if (names_blocker (&samples[i]) && samples[i].blocker_tid == tid)
      {
        FlameSample stack = { .weight_ns = samples[i].weight_ns, .stack = samples[i].stack };

        g_array_append_val (stacks, stack);
        if (samples[i].state == FLAME_SAMPLE_BLOCKER)
          flame_accumulate (&certain_ns, stack.weight_ns);
      }

  blocker.tid = tid;
  blocker.thread = find_thread (profile, culprit->thread->info.pid, tid);
  blocker.is_inferred = certain_ns <= blocked_ns / 2;

  wait = find_wait (culprit->stall, samples, n_samples);
  if (blocker.thread == NULL || !blame_own_samples (profile, &blocker, wait))
    flame_blame_functions (profile, culprit->thread, stacks, FALSE, &blocker.part);
  blocker.part.duration_ns = MIN (blocked_ns, culprit->own_ns);
  return blocker;
}
