/* Copies of a profile with another timeline: fewer scopes, or another measure of their length. */

#include "libflame/analysis/flame-measure.h"

#include <glib/gi18n-lib.h>

#include "libflame/analysis/flame-walk.h"
#include "libflame/flame-error.h"
#include "libflame/model/flame-builder.h"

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

static void
copy_scopes (FlameThreadBuilder *copy,
             FlameProfile *profile,
             const FlameThread *thread,
             gint64 min_duration_ns,
             gboolean on_cpu_clock)
{
  g_autoptr (FlameWalk) walk = flame_walk_new (profile, thread);
  g_autofree gint64 *n_removed = g_new0 (gint64, thread->n_paths);
  g_autofree Room *rooms = g_new0 (Room, thread->n_rows + 1);
  FlameStep step;

  rooms[0].end_ns = FLAME_MAX_TIME_NS;
  while (flame_walk_next (walk, &step))
    if (step.kind == FLAME_STEP_ENTER)
      {
        FlameEvent scope = *step.scope;

        if (on_cpu_clock)
          move_to_cpu_clock (&scope, rooms, step.row);
        if (!flame_duration_is_kept (flame_event_get_duration (&scope), min_duration_ns) ||
            !flame_thread_builder_add_scope (copy, &scope))
          n_removed[scope.id]++;
      }

  for (guint i = 1; i < thread->n_paths; i++)
    {
      FlameTally tally = thread->paths[i].tally;

      if (on_cpu_clock)
        {
          tally.total_ns = tally.cpu_ns;
          tally.max_ns = tally.max_cpu_ns;
        }
      tally.n_kept -= n_removed[i];
      flame_thread_builder_set_tally (copy, i, &tally);
      flame_thread_builder_set_path_flags (copy, i, thread->paths[i].flags);
    }
}

static FlameThreadBuilder *
copy_all_but_scopes (FlameBuilder *builder, const FlameThread *thread)
{
  FlameThreadBuilder *copy = flame_builder_add_thread (builder, thread->info.pid, thread->info.tid);

  flame_thread_builder_set_name (copy, thread->name);
  for (guint i = 1; i < thread->n_paths; i++)
    flame_thread_builder_add_path (copy, thread->paths[i].parent, thread->paths[i].label);

  for (guint i = 0; i < thread->n_tracks; i++)
    {
      const FlameTrack *track = &thread->tracks[i];

      for (gsize j = 0; j < flame_series_get_length (track->events); j++)
        flame_thread_builder_add_event (copy, track->kind, flame_series_get (track->events, j));
    }

  for (guint i = 0; i < thread->n_stalls; i++)
    flame_thread_builder_add_stall (copy, thread->stalls[i]);

  for (guint i = 0; i < thread->n_samples; i++)
    flame_thread_builder_add_sample (copy, &thread->samples[i]);
  for (guint i = 0; i < thread->n_sample_totals; i++)
    flame_thread_builder_add_to_totals (copy, &thread->sample_totals[i]);
  if (thread->startup != NULL)
    flame_thread_builder_set_startup (copy, thread->startup);
  *flame_thread_builder_get_info (copy) = thread->info;
  return copy;
}

static FlameProfile *
retime (FlameProfile *self, gint64 min_duration_ns, gboolean on_cpu_clock)
{
  g_autoptr (FlameBuilder) builder = flame_builder_new ();
  FlameProfileInfo *info = flame_builder_get_info (builder);

  *info = self->info;
  info->min_duration_ns = min_duration_ns;
  if (on_cpu_clock)
    info->flags |= FLAME_PROFILE_CPU_CLOCK;

  flame_builder_copy_names (builder, self);
  for (guint i = 0; i < self->n_processes; i++)
    flame_builder_set_process (builder, &self->processes[i]);
  for (guint i = 0; self->warnings != NULL && self->warnings[i] != NULL; i++)
    flame_builder_add_warning (builder, "%s", self->warnings[i]);

  for (guint i = 0; i < self->n_threads; i++)
    copy_scopes (copy_all_but_scopes (builder, self->threads[i]), self, self->threads[i],
                 min_duration_ns, on_cpu_clock);
  return flame_builder_build (builder);
}

FlameProfile *
flame_profile_drop_short (FlameProfile *self, gint64 min_duration_ns)
{
  if (min_duration_ns <= self->info.min_duration_ns)
    return g_object_ref (self);
  return retime (self, min_duration_ns, FALSE);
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
  if (self->info.flags & FLAME_PROFILE_CPU_TIME)
    return retime (self, self->info.min_duration_ns, TRUE);

  g_set_error_literal (error, FLAME_ERROR, FLAME_ERROR_UNSUPPORTED,
                       _ ("The profile has no CPU times; record it with --cpu-time or "
                          "FLAME_PROFILER_CPU_TIME=1"));
  return NULL;
}
