/* Arranges a profile's processes, threads and tracks as the lanes of the timeline. */

#include "gtk-viewer/layout/flame-lanes.h"

#include "gtk-viewer/layout/flame-sample-runs.h"
#include "libflame/analysis/flame-figures.h"
#include "libflame/analysis/flame-show.h"
#include "libflame/analysis/flame-stalls.h"
#include "libflame/base/flame-bisect.h"
#include "libflame/base/flame-rc-box.h"

#define COUNTER_ROWS 2

/* Samples alone give a thread lanes if they cover this part of the recording, or this time. */
#define MIN_SAMPLED_DIVISOR 200
#define ENOUGH_SAMPLED_NS (100 * FLAME_NS_PER_MS)

static void
add_lane (FlameLanes *self, GArray *lanes, FlameLane *lane, const FlameSeries *events)
{
  lane->events = events;
  lane->top = self->n_rows;
  lane->n_rows = flame_lane_is_track (lane, FLAME_TRACK_COUNTER) ? COUNTER_ROWS : 1;
  self->n_rows += lane->n_rows;
  g_array_append_vals (lanes, lane, 1);

  if (events != NULL && flame_series_get_length (events) > 0)
    self->extent.start_ns = MIN (self->extent.start_ns, flame_series_get (events, 0)->start_ns);
}

static guint
get_stall_lane (const FlameThread *thread, const FlameStall *stall)
{
  if (stall == thread->startup)
    return FLAME_STALL_LANE_STARTUP;
  return stall->event.flags & FLAME_EVENT_SPIN ? FLAME_STALL_LANE_SPINS : FLAME_STALL_LANE_PLAIN;
}

static FlameSeries *
list_stalls (FlameProfile *profile, const FlameThread *thread, guint lane)
{
  FlameSeries *series = flame_series_new ();
  gint64 end_ns = 0;

  if (lane == FLAME_STALL_LANE_STARTUP && flame_startup_is_slow (profile, thread))
    flame_series_append (series, &thread->startup->event);

  for (guint i = 0; i < thread->n_stalls; i++)
    {
      FlameEvent event = thread->stalls[i]->event;

      /* Only a damaged file has stalls of one kind that overlap. */
      if (get_stall_lane (thread, thread->stalls[i]) != lane || event.start_ns < end_ns)
        continue;

      event.id = i;
      end_ns = event.end_ns;
      flame_series_append (series, &event);
    }

  return series;
}

/* Frames overlap only where a loop runs inside a frame. Each goes in the first lane with room. */
static void
add_frames (FlameLanes *self, GArray *lanes, FlameLane lane)
{
  GPtrArray *series = self->own_series;
  guint first = series->len;

  for (guint i = 0; i < self->frame_times->len; i++)
    {
      const FlameFrameTime *time = &g_array_index (self->frame_times, FlameFrameTime, i);
      FlameEvent event = { time->range.start_ns, time->range.end_ns, { i }, time->event->id };
      guint index = first;

      if (time->thread != lane.thread)
        continue;

      event.flags =
          (time->event->flags & ~FLAME_EVENT_LATE) | (time->is_late ? FLAME_EVENT_LATE : 0);
      while (index < series->len && flame_series_get_end (series->pdata[index]) > event.start_ns)
        index++;
      if (index == series->len)
        g_ptr_array_add (series, flame_series_new ());
      flame_series_append (series->pdata[index], &event);
    }

  for (; first + lane.id.index < series->len; lane.id.index++)
    add_lane (self, lanes, &lane, series->pdata[first + lane.id.index]);
}

static void
add_tracks (FlameLanes *self, GArray *lanes, FlameLane lane, gboolean of_the_loop)
{
  const FlameTrack *tracks = lane.thread->tracks;

  lane.id.kind = FLAME_LANE_TRACK;
  for (guint i = 0; i < lane.thread->n_tracks; i++)
    {
      lane.id.index = i > 0 && tracks[i - 1].kind == tracks[i].kind ? lane.id.index + 1 : 0;
      lane.id.track = tracks[i].kind;
      if ((tracks[i].kind <= FLAME_TRACK_PHASES) != of_the_loop)
        continue;

      if (tracks[i].kind != FLAME_TRACK_FRAMES)
        add_lane (self, lanes, &lane, tracks[i].events);
      else if (lane.id.index == 0)
        add_frames (self, lanes, lane);
    }
}

static void
add_thread (FlameLanes *self, GArray *lanes, FlameLane lane, const guint32 *label_of_stack)
{
  const FlameThread *thread = lane.thread;

  lane.id.tid = thread->info.tid;
  lane.id.kind = FLAME_LANE_THREAD;
  add_lane (self, lanes, &lane, NULL);

  lane.id.kind = FLAME_LANE_STALLS;
  for (lane.id.index = 0; lane.id.index < FLAME_N_STALL_LANES; lane.id.index++)
    {
      FlameSeries *stalls = list_stalls (self->profile, thread, lane.id.index);

      g_ptr_array_add (self->own_series, stalls);
      if (flame_series_get_length (stalls) > 0)
        add_lane (self, lanes, &lane, stalls);
    }

  /* The loop's tracks go above the scopes. Marks, spans and counters may be many, and go below. */
  add_tracks (self, lanes, lane, TRUE);

  if (thread->n_sample_totals > 0 && thread->n_samples > 0)
    {
      FlameSeries *runs = flame_thread_list_runs (self->profile, thread, label_of_stack);

      lane.id.kind = FLAME_LANE_SAMPLES;
      lane.id.index = 0;
      g_ptr_array_add (self->own_series, runs);
      add_lane (self, lanes, &lane, runs);
    }

  lane.id.kind = FLAME_LANE_SCOPES;
  for (lane.id.index = 0; lane.id.index < thread->n_rows; lane.id.index++)
    {
      add_lane (self, lanes, &lane, thread->rows[lane.id.index]);
      self->n_scopes += flame_series_get_length (lane.events);
    }

  add_tracks (self, lanes, lane, FALSE);
}

/* Libraries start threads that do next to nothing. They are shown only if there is no other. */
static gboolean
is_worth_lanes (FlameProfile *profile, const FlameThread *thread, gboolean is_choosy)
{
  gint64 least_ns =
      is_choosy ? MIN (profile->info.duration_ns / MIN_SAMPLED_DIVISOR, ENOUGH_SAMPLED_NS) : 0;
  gint64 sampled_ns = 0;

  if (thread->n_rows > 0 || thread->n_tracks > 0 || thread->n_stalls > 0 ||
      flame_startup_is_slow (profile, thread))
    return TRUE;

  for (guint i = 0; thread->n_sample_totals > 0 && i < thread->n_samples && sampled_ns <= least_ns;
       i++)
    if (flame_profile_counts_sample (profile, &thread->samples[i]))
      flame_accumulate (&sampled_ns, thread->samples[i].weight_ns);
  return sampled_ns > least_ns;
}

static gboolean
has_busy_thread (FlameProfile *profile)
{
  for (guint i = 0; i < profile->n_threads; i++)
    if (is_worth_lanes (profile, profile->threads[i], TRUE))
      return TRUE;
  return FALSE;
}

FlameLanes *
flame_lanes_new (FlameProfile *profile)
{
  FlameLanes *self = g_atomic_rc_box_new0 (FlameLanes);
  GArray *lanes = g_array_new (FALSE, FALSE, sizeof (FlameLane));
  g_autofree guint32 *label_of_stack = flame_profile_name_stacks (profile);
  const FlameProcess *process = NULL;
  gboolean is_choosy = profile->n_threads > 1 && has_busy_thread (profile);
  gboolean dropped = FALSE;

  self->profile = g_object_ref (profile);
  self->frame_times = flame_frame_times_list (profile);
  self->own_series = g_ptr_array_new_with_free_func ((GDestroyNotify) flame_series_free);
  self->extent = (FlameRange){ profile->info.duration_ns, profile->info.duration_ns };

  for (guint i = 0; i < profile->n_threads; i++)
    {
      const FlameThread *thread = profile->threads[i];
      FlameLane lane = { .id = { .pid = thread->info.pid }, .process = process };

      dropped |= thread->info.n_dropped > 0;
      if (!is_worth_lanes (profile, thread, is_choosy))
        continue;

      if (process == NULL || process->pid != thread->info.pid)
        {
          lane.process = process = flame_profile_find_process (profile, thread->info.pid);
          if (profile->n_processes > 1)
            add_lane (self, lanes, &lane, NULL);
        }

      lane.thread = thread;
      add_thread (self, lanes, lane, label_of_stack);
    }

  if (!dropped)
    self->extent.start_ns = 0;

  self->n_lanes = lanes->len;
  self->lanes = (FlameLane *) g_array_free (lanes, FALSE);
  return self;
}

static FlameSeries *
list_peaks (const FlameSeries *values)
{
  FlameSeries *peaks = flame_series_new ();
  const FlameEvent *peak = NULL;

  for (gsize i = 0; i < flame_series_get_length (values); i++)
    {
      const FlameEvent *event = flame_series_get (values, i);

      if (i % FLAME_VALUES_PER_PEAK == 0 || event->value > peak->value)
        peak = event;
      if ((i + 1) % FLAME_VALUES_PER_PEAK == 0)
        flame_series_append (peaks, peak);
    }

  return peaks;
}

void
flame_lanes_add_peaks (FlameLanes *self)
{
  for (guint i = 0; i < self->n_lanes; i++)
    {
      FlameLane *lane = &self->lanes[i];
      const FlameSeries *values = lane->events;

      if (!flame_lane_is_track (lane, FLAME_TRACK_COUNTER))
        continue;

      lane->peaks = g_ptr_array_new_with_free_func ((GDestroyNotify) flame_series_free);
      while (flame_series_get_length (values) > FLAME_VALUES_PER_PEAK)
        {
          FlameSeries *peaks = list_peaks (values);

          g_ptr_array_add (lane->peaks, peaks);
          values = peaks;
        }
    }
}

static void
flame_lanes_clear (FlameLanes *self)
{
  for (guint i = 0; i < self->n_lanes; i++)
    g_clear_pointer (&self->lanes[i].peaks, g_ptr_array_unref);

  g_free (self->lanes);
  g_array_unref (self->frame_times);
  g_ptr_array_unref (self->own_series);
  g_object_unref (self->profile);
}

FLAME_DEFINE_RC_BOX (FlameLanes, flame_lanes);

guint
flame_lanes_find_row (const FlameLanes *self, guint row)
{
  return FLAME_BISECT (i, 0, self->n_lanes, self->lanes[i].top + self->lanes[i].n_rows > row);
}

gsize
flame_events_find_start (const FlameSeries *events, gint64 time_ns)
{
  gsize index = flame_series_find (events, time_ns - 1);
  const FlameEvent *event = flame_series_get (events, index);

  return event != NULL && event->start_ns < time_ns ? index + 1 : index;
}

FlameSpot
flame_lanes_find (const FlameLanes *self, const FlameLaneId *id, gint64 start_ns)
{
  for (guint i = 0; i < self->n_lanes; i++)
    {
      const FlameLane *lane = &self->lanes[i];
      const FlameEvent *event;

      if (lane->events == NULL || lane->id.pid != id->pid || lane->id.tid != id->tid ||
          lane->id.kind != id->kind || lane->id.track != id->track || lane->id.index != id->index)
        continue;

      /* Of several events with the same start, only the last can have a duration: take that. */
      event =
          flame_series_get (lane->events, flame_events_find_start (lane->events, start_ns + 1) - 1);
      if (event != NULL && event->start_ns == start_ns)
        return (FlameSpot){ lane, event };
    }

  return (FlameSpot){ NULL };
}

FlameSpot
flame_lanes_find_scope (const FlameLanes *self, const FlameThread *thread, const FlameEvent *scope)
{
  FlameLaneId id = {
    thread->info.pid, thread->info.tid, FLAME_LANE_SCOPES, 0, thread->paths[scope->id].depth - 1,
  };

  return flame_lanes_find (self, &id, scope->start_ns);
}

FlameSpot
flame_lanes_find_stall (const FlameLanes *self, const FlameThread *thread, const FlameStall *stall)
{
  FlameLaneId id = { thread->info.pid, thread->info.tid, FLAME_LANE_STALLS, 0,
                     get_stall_lane (thread, stall) };

  return flame_lanes_find (self, &id, stall->event.start_ns);
}

FlameSpot
flame_lanes_find_span (const FlameLanes *self, const FlameEvent *span)
{
  for (const FlameLane *lane = self->lanes; lane < self->lanes + self->n_lanes; lane++)
    if (flame_lane_is_track (lane, FLAME_TRACK_SPANS) &&
        flame_lanes_find (self, &lane->id, span->start_ns).event == span)
      return (FlameSpot){ lane, span };

  return (FlameSpot){ NULL };
}

static FlameSpot
find_frame (const FlameLanes *self, const FlameThread *thread, gint64 start_ns)
{
  for (const FlameLane *lane = self->lanes; lane < self->lanes + self->n_lanes; lane++)
    if (flame_lane_is_track (lane, FLAME_TRACK_FRAMES) && lane->id.pid == thread->info.pid &&
        lane->id.tid == thread->info.tid)
      {
        FlameSpot spot = flame_lanes_find (self, &lane->id, start_ns);

        if (spot.event != NULL)
          return spot;
      }

  return (FlameSpot){ NULL };
}

FlameSpot
flame_lanes_find_frame (const FlameLanes *self, const FlameFrameTime *time)
{
  return find_frame (self, time->thread, time->range.start_ns);
}

FlameSpot
flame_lanes_find_occurrence (const FlameLanes *self,
                             FlameFindingKind kind,
                             const FlameOccurrence *occurrence)
{
  static const guint stall_lanes[FLAME_N_FINDING_KINDS] = {
    [FLAME_FINDING_STARTUP] = FLAME_STALL_LANE_STARTUP,
    [FLAME_FINDING_STALL] = FLAME_STALL_LANE_PLAIN,
    [FLAME_FINDING_SPIN] = FLAME_STALL_LANE_SPINS,
  };
  const FlameThread *thread = occurrence->thread;
  FlameLaneId id = { thread->info.pid, thread->info.tid, FLAME_LANE_STALLS, 0, stall_lanes[kind] };

  if (kind == FLAME_FINDING_LATE_FRAMES)
    return find_frame (self, thread, occurrence->range.start_ns);
  return flame_lanes_find (self, &id, occurrence->range.start_ns);
}
