/* Copies of a profile with another timeline: fewer scopes, or another measure of their length. */

#include "libflame/analysis/flame-measure.h"

#include <glib/gi18n-lib.h>

#include "libflame/analysis/flame-copy.h"
#include "libflame/analysis/flame-figures.h"
#include "libflame/analysis/flame-show.h"
#include "libflame/analysis/flame-stack-layout.h"
#include "libflame/analysis/flame-stops.h"
#include "libflame/analysis/flame-walk.h"
#include "libflame/flame-error.h"

/* How the copy differs. */
typedef struct
{
  gint64 min_duration_ns;
  gboolean on_cpu_clock;
  gboolean skips_stops;
  gboolean lays_out_stacks;
} Timing;

/* The part of a scope that its later children can still have. */
typedef struct
{
  gint64 start_ns;
  gint64 end_ns;
} Room;

/* An outermost scope starts when it did, and the others are packed into their parents. */
static void
move_to_cpu_clock (FlameEvent *scope, Room *rooms, guint row)
{
  Room *room = &rooms[row];

  scope->start_ns = row == 0 ? MAX (scope->start_ns, room->start_ns) : room->start_ns;
  scope->end_ns = scope->start_ns + CLAMP (scope->cpu_ns, 0, room->end_ns - scope->start_ns);
  room->start_ns = scope->end_ns;
  rooms[row + 1] = (Room){ scope->start_ns, scope->end_ns };
}

/* What was done to the scopes of one path. */
typedef struct
{
  gint64 n_seen;
  gint64 n_removed;
  gint64 stopped_ns;
  gint64 longest_ns;
} Change;

/* Time stands still in a stop. */
static void
skip_stops (FlameEvent *scope, const FlameSeries *stops, Change *change)
{
  gint64 own_ns = flame_stops_subtract (stops, (FlameRange){ scope->start_ns, scope->end_ns });

  flame_accumulate (&change->stopped_ns, flame_event_get_duration (scope) - own_ns);
  change->longest_ns = MAX (change->longest_ns, own_ns);
  scope->start_ns = flame_stops_subtract (stops, (FlameRange){ 0, scope->start_ns });
  scope->end_ns = scope->start_ns + own_ns;
}

/* A call that has left the timeline may have been the longest; a short one is within @short_ns. */
static void
subtract_stops (FlameTally *tally, const Change *change, gint64 short_ns)
{
  tally->total_ns -= change->stopped_ns;
  if (change->n_seen >= tally->n_kept)
    tally->max_ns = MAX (change->longest_ns, change->n_seen < tally->n_calls ? short_ns : 0);
  tally->max_ns = MIN (tally->max_ns, tally->total_ns);
}

static void
copy_scopes (FlameThreadBuilder *copy,
             FlameProfile *profile,
             const FlameThread *thread,
             const Timing *timing,
             const FlameSeries *stops)
{
  g_autoptr (FlameWalk) walk = flame_walk_new (profile, thread);
  g_autofree Change *changes = g_new0 (Change, thread->n_paths);
  g_autofree Room *rooms = g_new0 (Room, thread->n_rows + 1);
  FlameStep step;

  rooms[0].end_ns = FLAME_MAX_TIME_NS;
  while (flame_walk_next (walk, &step))
    if (step.kind == FLAME_STEP_ENTER)
      {
        FlameEvent scope = *step.scope;

        changes[scope.id].n_seen++;
        if (timing->on_cpu_clock)
          move_to_cpu_clock (&scope, rooms, step.row);
        if (stops != NULL)
          skip_stops (&scope, stops, &changes[scope.id]);
        if (!flame_duration_is_kept (flame_event_get_duration (&scope), timing->min_duration_ns) ||
            !flame_thread_builder_add_scope (copy, &scope))
          changes[scope.id].n_removed++;
      }

  for (guint i = 1; i < thread->n_paths; i++)
    {
      FlameTally tally = thread->paths[i].tally;

      if (timing->on_cpu_clock)
        {
          tally.total_ns = tally.cpu_ns;
          tally.max_ns = tally.max_cpu_ns;
        }
      if (changes[i].stopped_ns > 0)
        subtract_stops (&tally, &changes[i], timing->min_duration_ns);
      tally.n_kept -= changes[i].n_removed;
      flame_thread_builder_set_tally (copy, i, &tally);
      flame_thread_builder_set_path_flags (copy, i, thread->paths[i].flags);
    }
}

static void
copy_track (FlameThreadBuilder *copy, const FlameTrack *track, const FlameSeries *stops)
{
  for (gsize i = 0; i < flame_series_get_length (track->events); i++)
    {
      FlameEvent event = *flame_series_get (track->events, i);

      if (stops != NULL && track->kind == FLAME_TRACK_SPANS)
        skip_stops (&event, stops, &(Change){ 0 });
      flame_thread_builder_add_event (copy, track->kind, &event);
    }
}

static FlameThreadBuilder *
copy_all_but_scopes (FlameBuilder *builder,
                     const FlameThread *thread,
                     gboolean has_samples,
                     const FlameSeries *stops)
{
  FlameThreadBuilder *copy = flame_copy_add_thread (builder, thread);

  for (guint i = 0; i < thread->n_tracks; i++)
    copy_track (copy, &thread->tracks[i], stops);
  for (guint i = 0; i < thread->n_stalls; i++)
    flame_thread_builder_add_stall (copy, thread->stalls[i]);

  for (guint i = 0; has_samples && i < thread->n_samples; i++)
    flame_thread_builder_add_sample (copy, &thread->samples[i]);
  for (guint i = 0; has_samples && i < thread->n_sample_totals; i++)
    flame_thread_builder_add_to_totals (copy, &thread->sample_totals[i]);
  if (thread->startup != NULL)
    flame_thread_builder_set_startup (copy, thread->startup);
  return copy;
}

static FlameProfile *
retime (FlameProfile *self, Timing timing)
{
  g_autoptr (FlameBuilder) builder = flame_copy_begin (self);
  FlameProfileInfo *info = flame_builder_get_info (builder);

  info->min_duration_ns = timing.min_duration_ns;
  if (timing.on_cpu_clock)
    info->flags |= FLAME_PROFILE_CPU_CLOCK;

  for (guint i = 0; i < self->n_threads; i++)
    {
      g_autoptr (FlameSeries) stops =
          timing.skips_stops ? flame_stops_list (self, self->threads[i]->info.pid) : NULL;
      FlameThreadBuilder *copy =
          copy_all_but_scopes (builder, self->threads[i], !timing.lays_out_stacks, stops);

      if (!timing.on_cpu_clock || self->info.flags & FLAME_PROFILE_CPU_TIME)
        copy_scopes (copy, self, self->threads[i], &timing, stops);
      if (timing.lays_out_stacks)
        flame_stacks_lay_out (copy, self, self->threads[i]);
    }

  return flame_copy_finish (builder, self);
}

FlameProfile *
flame_profile_drop_short (FlameProfile *self, gint64 min_duration_ns)
{
  if (min_duration_ns <= self->info.min_duration_ns)
    return g_object_ref (self);
  return retime (self, (Timing){ min_duration_ns });
}

FlameProfile *
flame_profile_lay_out_stacks (FlameProfile *self)
{
  g_autoptr (FlameProfile) whole = NULL;

  if (!(self->info.flags & FLAME_PROFILE_SAMPLED) || !flame_profile_has_samples (self))
    return g_object_ref (self);

  whole = retime (self, (Timing){ .lays_out_stacks = TRUE });
  return flame_profile_drop_short (whole, self->info.min_duration_ns);
}

FlameProfile *
flame_profile_drop_stops (FlameProfile *self)
{
  for (guint i = 0; i < self->n_threads; i++)
    if (self->threads[i]->has_stops && flame_profile_get_measure (self) == FLAME_MEASURE_WALL)
      return retime (self, (Timing){ self->info.min_duration_ns, .skips_stops = TRUE });
  return g_object_ref (self);
}

const char *
flame_measure_get_name (FlameMeasure measure)
{
  return measure == FLAME_MEASURE_CPU ? "CPU" : "Wall";
}

FlameMeasure
flame_profile_get_measure (FlameProfile *self)
{
  return self->info.flags & FLAME_PROFILE_CPU_CLOCK ? FLAME_MEASURE_CPU : FLAME_MEASURE_WALL;
}

gboolean
flame_profile_knows_waiting (FlameProfile *self)
{
  return (self->info.flags & FLAME_PROFILE_CPU_TIME) &&
         flame_profile_get_measure (self) == FLAME_MEASURE_WALL;
}

FlameProfile *
flame_profile_measure_by (FlameProfile *self, FlameMeasure measure, GError **error)
{
  if (measure == FLAME_MEASURE_WALL || measure == flame_profile_get_measure (self))
    return g_object_ref (self);
  if (self->info.flags & FLAME_PROFILE_CPU_TIME ||
      (flame_profile_shows_samples (self) && !(self->info.flags & FLAME_PROFILE_SAMPLED) &&
       (!flame_profile_shows_scopes (self) || flame_profile_get_main_thread (self) == NULL)))
    return retime (self, (Timing){ self->info.min_duration_ns, .on_cpu_clock = TRUE });

  g_set_error_literal (error, FLAME_ERROR, FLAME_ERROR_UNSUPPORTED,
                       _ ("The profile has no CPU times; record it with --cpu-time or "
                          "FLAME_PROFILER_CPU_TIME=1"));
  return NULL;
}
