/* The time in which a process was stopped, which is nobody's fault. */

#include "libflame/analysis/flame-stops.h"

#include "libflame/analysis/flame-figures.h"

static void
collect (GArray *found, const FlameSample *samples, guint n_samples)
{
  for (guint i = 0; i < n_samples; i++)
    if (samples[i].state == FLAME_SAMPLE_STOPPED)
      {
        FlameEvent stop = { samples[i].time_ns,
                            flame_add_saturating (samples[i].time_ns, samples[i].weight_ns) };

        g_array_append_val (found, stop);
      }
}

/* Several threads may tell of one stop. */
static FlameSeries *
merge (GArray *found)
{
  FlameSeries *stops = flame_series_new ();

  g_array_sort (found, flame_event_compare);
  for (guint i = 0; i < found->len; i++)
    {
      FlameEvent stop = g_array_index (found, FlameEvent, i);

      stop.start_ns = MAX (stop.start_ns, flame_series_get_end (stops));
      if (stop.start_ns < stop.end_ns)
        flame_series_append (stops, &stop);
    }
  return stops;
}

FlameSeries *
flame_stops_list (FlameProfile *profile, gint64 pid)
{
  g_autoptr (GArray) found = g_array_new (FALSE, FALSE, sizeof (FlameEvent));

  for (guint i = 0; i < profile->n_threads; i++)
    if (profile->threads[i]->has_stops && profile->threads[i]->info.pid == pid)
      collect (found, profile->threads[i]->samples, profile->threads[i]->n_samples);
  return merge (found);
}

FlameSeries *
flame_stops_list_in_stall (const FlameThread *thread, const FlameStall *stall)
{
  g_autoptr (GArray) found = g_array_new (FALSE, FALSE, sizeof (FlameEvent));
  guint n_before;
  guint n_samples;
  const FlameSample *samples = flame_thread_find_samples (thread, &stall->event, &n_samples);

  /* No sample is taken in a stop, so one that reaches into the stall is the last before it. */
  flame_thread_find_samples (thread, &(FlameEvent){ 0, stall->event.start_ns }, &n_before);
  if (n_before > 0)
    collect (found, &thread->samples[n_before - 1], 1);
  if (thread->has_stops)
    collect (found, samples, n_samples);
  return merge (found);
}

gint64
flame_stops_subtract (const FlameSeries *stops, FlameRange range)
{
  gint64 own_ns = MAX (0, range.end_ns - range.start_ns);
  const FlameEvent *stop;

  for (gsize i = flame_series_find (stops, range.start_ns);
       (stop = flame_series_get (stops, i)) != NULL && stop->start_ns < range.end_ns; i++)
    own_ns -= flame_event_get_overlap (stop, &range);
  return own_ns;
}

gint64
flame_stall_clip (const FlameStall *stall, const FlameSeries *stops, const FlameEvent *event)
{
  return flame_stops_subtract (stops, (FlameRange){ MAX (event->start_ns, stall->event.start_ns),
                                                    MIN (event->end_ns, stall->event.end_ns) });
}

gint64
flame_stall_get_own_time (const FlameThread *thread, const FlameStall *stall)
{
  g_autoptr (FlameSeries) stops = flame_stops_list_in_stall (thread, stall);

  return flame_stall_clip (stall, stops, &stall->event);
}
