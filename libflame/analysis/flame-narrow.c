/* Narrows a profile to a range of time. */

#include "libflame/analysis/flame-copy.h"
#include "libflame/analysis/flame-figures.h"
#include "libflame/analysis/flame-frame-times.h"
#include "libflame/analysis/flame-select.h"

typedef struct
{
  const FlameThread *thread;
  FlameThreadBuilder *copy;
  FlameRange range;
  FlameRange context; /* the range, and the whole of the stalls and frames that reach into it */
  guint32 *path_flags;
} Narrowing;

static FlameEvent
clip (const FlameEvent *event, const FlameRange *range)
{
  FlameEvent part = *event;

  part.start_ns = MAX (event->start_ns, range->start_ns);
  part.end_ns = MIN (event->end_ns, range->end_ns);
  if (part.end_ns < event->end_ns)
    part.flags &= ~FLAME_EVENT_UNFINISHED;
  if (flame_event_get_duration (&part) < flame_event_get_duration (event))
    part.cpu_ns = (double) event->cpu_ns * flame_event_get_duration (&part) /
                  flame_event_get_duration (event);
  return part;
}

static void
add_scope (const FlameEvent *scope, gint64 overlap_ns, gpointer user_data)
{
  Narrowing *self = user_data;
  FlameEvent part = clip (scope, &self->range);

  if (overlap_ns < flame_event_get_duration (scope))
    self->path_flags[scope->id] |= FLAME_PATH_CLIPPED;
  if (part.flags & FLAME_EVENT_UNFINISHED)
    self->path_flags[scope->id] |= FLAME_PATH_UNFINISHED;
  flame_thread_builder_add_call (self->copy, &part);
}

static void
add_scopes (Narrowing *self)
{
  flame_thread_foreach_scope (self->thread, &self->range, add_scope, self);

  for (guint i = 1; i < self->thread->n_paths; i++)
    {
      const FlamePath *path = &self->thread->paths[i];

      if (path->tally.n_calls > path->tally.n_kept)
        self->path_flags[i] |= FLAME_PATH_LACKS_SHORT;
      flame_thread_builder_set_path_flags (
          self->copy, i, self->path_flags[i] | (path->flags & ~FLAME_PATH_UNFINISHED));
    }
}

/* Returns whether it reaches into the range. */
static gboolean
add_to_context (Narrowing *self, gint64 start_ns, gint64 end_ns)
{
  if (!flame_range_touches (&self->range, start_ns, end_ns))
    return FALSE;

  self->context.start_ns = MIN (self->context.start_ns, start_ns);
  self->context.end_ns = MAX (self->context.end_ns, end_ns);
  return TRUE;
}

static void
add_stalls (Narrowing *self)
{
  FlameThreadInfo *info = flame_thread_builder_get_info (self->copy);
  FlameStall *startup = self->thread->startup;
  gint64 shortest_ns = FLAME_MAX_TIME_NS;

  if (startup != NULL && add_to_context (self, startup->event.start_ns, startup->event.end_ns))
    flame_thread_builder_set_startup (self->copy, startup);

  for (guint i = 0; i < self->thread->n_stalls; i++)
    {
      FlameStall *stall = self->thread->stalls[i];
      gint64 duration_ns = flame_event_get_duration (&stall->event);

      shortest_ns = MIN (shortest_ns, duration_ns);
      if (add_to_context (self, stall->event.start_ns, stall->event.end_ns))
        {
          flame_thread_builder_add_stall (self->copy, stall);
          info->n_stalls++;
          flame_accumulate (&info->stalled_ns, duration_ns);
        }
    }

  if (self->thread->info.n_stalls > self->thread->n_stalls)
    info->undated_stall_ns = shortest_ns;
}

/* A delayed frame needs the one before it, which tells when it was due. */
static void
add_frames (Narrowing *self, GArray *times)
{
  const FlameFrameTime *left_out = NULL;

  for (guint i = 0; i < times->len; i++)
    {
      const FlameFrameTime *time = &g_array_index (times, FlameFrameTime, i);

      if (time->thread != self->thread)
        continue;

      if (!add_to_context (self, time->range.start_ns, time->range.end_ns))
        left_out = time;
      else
        {
          if (left_out != NULL && time->range.start_ns < time->event->start_ns)
            flame_thread_builder_add_event (self->copy, FLAME_TRACK_FRAMES, left_out->event);
          flame_thread_builder_add_event (self->copy, FLAME_TRACK_FRAMES, time->event);
          left_out = NULL;
        }
    }
}

static void
add_track (Narrowing *self, const FlameTrack *track)
{
  const FlameRange *range = track->kind <= FLAME_TRACK_PHASES ? &self->context : &self->range;
  const FlameEvent *event;

  for (gsize i = flame_series_find (track->events, range->start_ns - 1);
       (event = flame_series_get (track->events, i)) != NULL && event->start_ns < range->end_ns;
       i++)
    if (flame_range_touches (range, event->start_ns, event->end_ns))
      flame_thread_builder_add_event (self->copy, track->kind, event);
}

static void
add_samples (Narrowing *self)
{
  for (guint i = 0; i < self->thread->n_samples; i++)
    {
      const FlameSample *sample = &self->thread->samples[i];
      gboolean is_stop = sample->state == FLAME_SAMPLE_STOPPED;

      if (flame_range_touches (&self->context, sample->time_ns,
                               sample->time_ns + (is_stop ? sample->weight_ns : 0)))
        flame_thread_builder_add_sample (self->copy, sample);
      if (self->thread->n_sample_totals > 0 && sample->state < FLAME_SAMPLE_STOPPED &&
          flame_range_touches (&self->range, sample->time_ns, sample->time_ns))
        flame_thread_builder_add_to_totals (self->copy, sample);
    }
}

static void
add_thread (FlameBuilder *builder, const FlameThread *thread, FlameRange range, GArray *times)
{
  g_autofree guint32 *path_flags = g_new0 (guint32, thread->n_paths);
  Narrowing narrowing = { thread, flame_copy_add_thread (builder, thread), range, range,
                          path_flags };
  FlameThreadInfo *info = flame_thread_builder_get_info (narrowing.copy);

  /* The loop's sums are those of the whole recording. */
  info->busy_ns = info->idle_ns = info->n_stalls = info->stalled_ns = 0;
  if (info->dropped_until_ns <= range.start_ns)
    info->n_dropped = info->dropped_until_ns = 0;

  add_scopes (&narrowing);
  add_stalls (&narrowing);
  add_frames (&narrowing, times);
  for (guint i = 0; i < thread->n_tracks; i++)
    if (thread->tracks[i].kind != FLAME_TRACK_FRAMES)
      add_track (&narrowing, &thread->tracks[i]);
  add_samples (&narrowing);
}

FlameProfile *
flame_profile_narrow (FlameProfile *self, FlameRange range)
{
  g_autoptr (FlameBuilder) builder = NULL;
  g_autoptr (GArray) times = NULL;
  FlameProfileInfo *info;

  if (flame_range_is_empty (&range) ||
      (range.start_ns <= 0 && range.end_ns >= self->info.duration_ns))
    return g_object_ref (self);

  builder = flame_copy_begin (self);
  info = flame_builder_get_info (builder);
  if (!flame_range_is_empty (&info->range) &&
      flame_range_touches (&info->range, range.start_ns, range.end_ns))
    range = (FlameRange){ MAX (range.start_ns, info->range.start_ns),
                          MIN (range.end_ns, info->range.end_ns) };
  info->range = range;
  info->n_computing_samples = info->unsampled_ns = 0;

  times = flame_frame_times_list (self);
  for (guint i = 0; i < self->n_threads; i++)
    add_thread (builder, self->threads[i], range, times);
  return flame_copy_finish (builder, self);
}
