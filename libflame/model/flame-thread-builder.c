/* Gathers one thread's paths, scopes, events, stalls and samples, and checks each as it comes. */

#include "libflame/model/flame-thread-builder.h"

#include <math.h>

#include "libflame/base/flame-units.h"
#include "libflame/model/flame-pool.h"
#include "libflame/model/flame-tracks.h"

typedef struct
{
  guint32 path;
  guint32 stack;
  guint32 state;
  guint32 outer_stack;
  gint64 weight_ns;
} Total;

struct _FlameThreadBuilder
{
  FlameThreadInfo info;
  char *name;
  FlamePool *paths;
  GPtrArray *rows;
  FlameTracks *tracks;
  GPtrArray *stalls;
  GArray *samples;          /* use get_samples(), which copies them back from @holder */
  FlameThread *holder;      /* NULL, or the last result, which took the samples to save a copy */
  FlamePool *sample_totals; /* Total */
  FlameStall *startup;
  GArray *unfinished_scopes;
  GArray *unfinished_spans;

  FlameThread *built; /* the last result, for as long as it is up to date but for its info */
};

static void
invalidate (FlameThreadBuilder *self)
{
  g_clear_pointer (&self->built, flame_thread_unref);
}

static FlamePath *
get_path (FlameThreadBuilder *self, guint32 path)
{
  return flame_pool_get (self->paths, path);
}

static GArray *
get_samples (FlameThreadBuilder *self)
{
  if (self->holder != NULL)
    g_array_append_vals (self->samples, self->holder->samples, self->holder->n_samples);
  g_clear_pointer (&self->holder, flame_thread_unref);
  return self->samples;
}

FlameThreadBuilder *
flame_thread_builder_new (gint64 pid, gint64 tid)
{
  FlameThreadBuilder *self = g_new0 (FlameThreadBuilder, 1);

  self->info.pid = pid;
  self->info.tid = tid;
  self->info.n_threads = 1;
  self->name = g_strdup ("");
  self->paths = flame_pool_new (offsetof (FlamePath, depth), sizeof (FlamePath));
  self->rows = g_ptr_array_new_with_free_func ((GDestroyNotify) flame_series_free);
  self->tracks = flame_tracks_new ();
  self->stalls = g_ptr_array_new_with_free_func ((GDestroyNotify) flame_stall_unref);
  self->samples = g_array_new (FALSE, FALSE, sizeof (FlameSample));
  self->sample_totals = flame_pool_new (offsetof (Total, weight_ns), sizeof (Total));
  self->unfinished_scopes = g_array_new (FALSE, FALSE, sizeof (FlameEvent));
  self->unfinished_spans = g_array_new (FALSE, FALSE, sizeof (FlameEvent));
  return self;
}

void
flame_thread_builder_free (FlameThreadBuilder *self)
{
  invalidate (self);
  g_free (self->name);
  flame_pool_free (self->paths);
  g_ptr_array_unref (self->rows);
  flame_tracks_free (self->tracks);
  g_ptr_array_unref (self->stalls);
  g_array_unref (self->samples);
  g_clear_pointer (&self->holder, flame_thread_unref);
  flame_pool_free (self->sample_totals);
  g_clear_pointer (&self->startup, flame_stall_unref);
  g_array_unref (self->unfinished_scopes);
  g_array_unref (self->unfinished_spans);
  g_free (self);
}

FlameThreadInfo *
flame_thread_builder_get_info (FlameThreadBuilder *self)
{
  return &self->info;
}

void
flame_thread_builder_set_name (FlameThreadBuilder *self, const char *name)
{
  g_autofree char *valid = g_utf8_make_valid (name, -1);

  if (!g_str_equal (valid, self->name))
    {
      g_free (self->name);
      self->name = g_steal_pointer (&valid);
      invalidate (self);
    }
}

guint32
flame_thread_builder_add_path (FlameThreadBuilder *self, guint32 parent, guint32 label)
{
  guint32 path;

  g_assert (parent < flame_pool_get_length (self->paths));

  path = flame_pool_intern (self->paths, &(FlamePath){ parent, label });
  if (get_path (self, path)->depth == 0)
    {
      get_path (self, path)->depth = get_path (self, parent)->depth + 1;
      invalidate (self);
    }

  return path;
}

const FlamePath *
flame_thread_builder_get_paths (FlameThreadBuilder *self, guint *n_paths)
{
  if (n_paths != NULL)
    *n_paths = flame_pool_get_length (self->paths);
  return get_path (self, FLAME_ROOT_PATH);
}

void
flame_thread_builder_set_tally (FlameThreadBuilder *self, guint32 path, const FlameTally *tally)
{
  FlameTally sound = {
    .n_calls = MAX (tally->n_calls, 0),
    .n_kept = MAX (MIN (tally->n_kept, tally->n_calls), 0),
    .total_ns = MAX (tally->total_ns, 0),
    .max_ns = MAX (tally->max_ns, 0),
    .cpu_ns = MAX (tally->cpu_ns, 0),
    .max_cpu_ns = MAX (tally->max_cpu_ns, 0),
  };

  g_assert (path < flame_pool_get_length (self->paths));

  if (path != FLAME_ROOT_PATH && memcmp (&get_path (self, path)->tally, &sound, sizeof sound) != 0)
    {
      get_path (self, path)->tally = sound;
      invalidate (self);
    }
}

void
flame_thread_builder_set_path_flags (FlameThreadBuilder *self, guint32 path, FlamePathFlags flags)
{
  if (get_path (self, path)->flags != flags)
    invalidate (self);
  get_path (self, path)->flags = flags;
}

static gboolean
times_are_sound (const FlameEvent *event)
{
  return event->start_ns >= 0 && event->start_ns <= event->end_ns &&
         event->end_ns <= FLAME_MAX_TIME_NS;
}

static gboolean
event_is_sound (const FlameEvent *event)
{
  return times_are_sound (event) && event->cpu_ns >= 0 && event->cpu_ns <= FLAME_MAX_TIME_NS;
}

static gboolean
scope_is_sound (FlameThreadBuilder *self, const FlameEvent *scope)
{
  return scope->id != FLAME_ROOT_PATH && scope->id < flame_pool_get_length (self->paths) &&
         event_is_sound (scope);
}

static FlameSeries *
ensure_row (FlameThreadBuilder *self, GPtrArray *rows, guint32 path)
{
  guint depth = get_path (self, path)->depth;

  while (rows->len < depth)
    g_ptr_array_add (rows, flame_series_new ());
  return g_ptr_array_index (rows, depth - 1);
}

static gboolean
append_scope (FlameThreadBuilder *self, GPtrArray *rows, const FlameEvent *scope)
{
  FlameSeries *row;

  if (!scope_is_sound (self, scope))
    return FALSE;

  row = ensure_row (self, rows, scope->id);
  if (scope->start_ns < flame_series_get_end (row))
    return FALSE;

  if (scope->flags & FLAME_EVENT_UNFINISHED && rows == self->rows)
    get_path (self, scope->id)->flags |= FLAME_PATH_UNFINISHED;
  flame_series_append (row, scope);
  return TRUE;
}

gboolean
flame_thread_builder_add_scope (FlameThreadBuilder *self, const FlameEvent *scope)
{
  invalidate (self);
  return append_scope (self, self->rows, scope);
}

gboolean
flame_thread_builder_add_scopes (FlameThreadBuilder *self, GBytes *scopes)
{
  gsize size;
  const FlameEvent *events = g_bytes_get_data (scopes, &size);
  FlameSeries *row;
  gint64 end_ns;

  if (size == 0)
    return TRUE;
  if (size % sizeof (FlameEvent) != 0 || !scope_is_sound (self, events))
    return FALSE;

  row = ensure_row (self, self->rows, events->id);
  end_ns = flame_series_get_end (row);
  for (gsize i = 0; i < size / sizeof (FlameEvent); i++)
    {
      if (!scope_is_sound (self, &events[i]) || events[i].start_ns < end_ns ||
          get_path (self, events[i].id)->depth != get_path (self, events->id)->depth)
        return FALSE;
      if (events[i].flags & FLAME_EVENT_UNFINISHED)
        get_path (self, events[i].id)->flags |= FLAME_PATH_UNFINISHED;
      end_ns = events[i].end_ns;
    }

  flame_series_append_bytes (row, scopes);
  invalidate (self);
  return TRUE;
}

gboolean
flame_thread_builder_add_call (FlameThreadBuilder *self, const FlameEvent *scope)
{
  gint64 duration_ns;

  if (!flame_thread_builder_add_scope (self, scope))
    return FALSE;

  duration_ns = flame_event_get_duration (scope);
  flame_tally_add (&get_path (self, scope->id)->tally,
                   &(FlameTally){ 1, 1, duration_ns, duration_ns, scope->cpu_ns, scope->cpu_ns });
  return TRUE;
}

gboolean
flame_thread_builder_add_event (FlameThreadBuilder *self,
                                FlameTrackKind kind,
                                const FlameEvent *event)
{
  if ((guint) kind >= FLAME_N_TRACK_KINDS)
    return FALSE;
  if (kind == FLAME_TRACK_COUNTER ? !times_are_sound (event) || !isfinite (event->value)
                                  : !event_is_sound (event))
    return FALSE;

  flame_tracks_add (self->tracks, kind, event);
  invalidate (self);
  return TRUE;
}

static gboolean
stall_is_sound (FlameThreadBuilder *self, const FlameStall *stall)
{
  for (guint i = 0; i < stall->scopes->len; i++)
    if (!scope_is_sound (self, &g_array_index (stall->scopes, FlameEvent, i)))
      return FALSE;

  return event_is_sound (&stall->event) && stall->n_iterations >= 0;
}

gboolean
flame_thread_builder_add_stall (FlameThreadBuilder *self, FlameStall *stall)
{
  if (!stall_is_sound (self, stall))
    return FALSE;

  g_ptr_array_add (self->stalls, flame_stall_ref (stall));
  invalidate (self);
  return TRUE;
}

void
flame_thread_builder_remove_stall (FlameThreadBuilder *self, FlameStall *stall)
{
  if (g_ptr_array_remove (self->stalls, stall))
    invalidate (self);
}

gboolean
flame_thread_builder_set_startup (FlameThreadBuilder *self, FlameStall *startup)
{
  if (!stall_is_sound (self, startup))
    return FALSE;

  g_clear_pointer (&self->startup, flame_stall_unref);
  self->startup = flame_stall_ref (startup);
  invalidate (self);
  return TRUE;
}

static gboolean
sample_is_sound (FlameThreadBuilder *self, const FlameSample *sample)
{
  return sample->path < flame_pool_get_length (self->paths) &&
         (guint64) sample->time_ns <= FLAME_MAX_TIME_NS &&
         (guint64) sample->weight_ns <= FLAME_MAX_TIME_NS;
}

gboolean
flame_thread_builder_add_sample (FlameThreadBuilder *self, const FlameSample *sample)
{
  if (!sample_is_sound (self, sample))
    return FALSE;

  g_array_append_vals (get_samples (self), sample, 1);
  invalidate (self);
  return TRUE;
}

static void
add_to_totals (FlameThreadBuilder *self, const FlameSample *sample)
{
  Total key = { sample->path, sample->stack, sample->state, sample->outer_stack };
  Total *total = flame_pool_ensure (self->sample_totals, &key);

  total->weight_ns = MIN (total->weight_ns + sample->weight_ns, FLAME_MAX_TIME_NS);
}

gboolean
flame_thread_builder_add_to_totals (FlameThreadBuilder *self, const FlameSample *sample)
{
  if (!sample_is_sound (self, sample))
    return FALSE;

  add_to_totals (self, sample);
  invalidate (self);
  return TRUE;
}

void
flame_thread_builder_take_samples (FlameThreadBuilder *self, GArray *samples)
{
  g_assert (get_samples (self)->len == 0);

  g_array_unref (self->samples);
  self->samples = samples;
  for (guint i = 0; i < samples->len; i++)
    add_to_totals (self, &g_array_index (samples, FlameSample, i));
  invalidate (self);
}

void
flame_thread_builder_drop_samples (FlameThreadBuilder *self, gint64 start_ns, gint64 end_ns)
{
  FlameSample *samples = (FlameSample *) get_samples (self)->data;
  guint n_kept = 0;

  for (guint i = 0; i < self->samples->len; i++)
    if (samples[i].time_ns < start_ns || samples[i].time_ns > end_ns)
      samples[n_kept++] = samples[i];

  if (n_kept < self->samples->len)
    invalidate (self);
  g_array_set_size (self->samples, n_kept);
}

void
flame_thread_builder_add_unfinished_scope (FlameThreadBuilder *self, const FlameEvent *scope)
{
  g_array_append_vals (self->unfinished_scopes, scope, 1);
  invalidate (self);
}

void
flame_thread_builder_add_unfinished_span (FlameThreadBuilder *self, const FlameEvent *span)
{
  if (event_is_sound (span))
    g_array_append_vals (self->unfinished_spans, span, 1);
  invalidate (self);
}

void
flame_thread_builder_drop_until (FlameThreadBuilder *self, gint64 time_ns)
{
  for (guint i = 0; i < self->rows->len; i++)
    {
      FlameSeries *row = g_ptr_array_index (self->rows, i);

      flame_series_remove_first (row, flame_series_find (row, time_ns));
    }

  flame_tracks_drop_until (self->tracks, 0, time_ns);
  invalidate (self);
}

void
flame_thread_builder_drop_shared_until (FlameThreadBuilder *self, gint64 time_ns)
{
  flame_tracks_drop_until (self->tracks, FLAME_TRACK_SPANS, time_ns);
  invalidate (self);
}

gsize
flame_thread_builder_count_scopes (FlameThreadBuilder *self)
{
  gsize n_scopes = 0;

  for (guint i = 0; i < self->rows->len; i++)
    n_scopes += flame_series_get_length (g_ptr_array_index (self->rows, i));
  return n_scopes;
}

static void
build_rows (FlameThreadBuilder *self, FlameThread *thread)
{
  GPtrArray *rows = g_ptr_array_new ();

  for (guint i = 0; i < self->rows->len; i++)
    g_ptr_array_add (rows, flame_series_copy (g_ptr_array_index (self->rows, i)));

  for (guint i = 0; i < self->unfinished_scopes->len; i++)
    append_scope (self, rows, &g_array_index (self->unfinished_scopes, FlameEvent, i));

  while (rows->len > 0 && flame_series_get_length (g_ptr_array_index (rows, rows->len - 1)) == 0)
    flame_series_free (g_ptr_array_steal_index (rows, rows->len - 1));

  thread->n_rows = rows->len;
  thread->rows = (FlameSeries **) g_ptr_array_free (rows, FALSE);
}

static int
compare_stalls (gconstpointer a, gconstpointer b)
{
  return FLAME_COMPARE ((*(FlameStall *const *) a)->event.start_ns,
                        (*(FlameStall *const *) b)->event.start_ns);
}

static void
build_stalls (FlameThreadBuilder *self, FlameThread *thread)
{
  g_ptr_array_sort (self->stalls, compare_stalls);

  thread->startup = self->startup != NULL ? flame_stall_ref (self->startup) : NULL;
  thread->n_stalls = self->stalls->len;
  thread->stalls = g_new (FlameStall *, thread->n_stalls);
  for (guint i = 0; i < thread->n_stalls; i++)
    thread->stalls[i] = flame_stall_ref (g_ptr_array_index (self->stalls, i));
}

static int
compare_samples (gconstpointer a, gconstpointer b)
{
  return FLAME_COMPARE (((const FlameSample *) a)->time_ns, ((const FlameSample *) b)->time_ns);
}

/* Nearly all come in order, and sorting copies every one of them many times even so. */
void
flame_samples_sort (GArray *samples)
{
  const FlameSample *all = (const FlameSample *) samples->data;

  for (guint i = 1; i < samples->len; i++)
    if (all[i].time_ns < all[i - 1].time_ns)
      {
        g_array_sort (samples, compare_samples);
        return;
      }
}

static void
build_samples (FlameThreadBuilder *self, FlameThread *thread)
{
  flame_samples_sort (get_samples (self));
  thread->n_samples = self->samples->len;
  thread->samples = g_array_steal (self->samples, NULL);
  self->holder = flame_thread_ref (thread);
  for (guint i = 0; i < thread->n_samples; i++)
    thread->has_stops |= thread->samples[i].state == FLAME_SAMPLE_STOPPED;

  thread->sample_totals = g_new (FlameSample, flame_pool_get_length (self->sample_totals));
  for (guint i = 1; i < flame_pool_get_length (self->sample_totals); i++)
    {
      const Total *total = flame_pool_get (self->sample_totals, i);

      thread->sample_totals[thread->n_sample_totals++] = (FlameSample){
        0, total->weight_ns, total->path, total->stack, total->state, { total->outer_stack }
      };
    }
}

FlameThread *
flame_thread_builder_build (FlameThreadBuilder *self)
{
  FlameThread *thread;

  /* Copied with memcpy() below, so that the padding compares equal too. */
  if (self->built != NULL &&
      memcmp (&self->built->info, &self->info, sizeof self->info) == 0) /* NOLINT */
    return flame_thread_ref (self->built);

  thread = g_atomic_rc_box_new0 (FlameThread);
  memcpy (&thread->info, &self->info, sizeof self->info);
  thread->name = g_strdup (self->name);
  thread->n_paths = flame_pool_get_length (self->paths);
  thread->paths =
      g_memdup2 (get_path (self, FLAME_ROOT_PATH), thread->n_paths * sizeof (FlamePath));
  build_rows (self, thread);
  build_stalls (self, thread);
  build_samples (self, thread);
  flame_tracks_build (self->tracks, self->unfinished_spans, thread);

  invalidate (self);
  if (self->unfinished_scopes->len == 0 && self->unfinished_spans->len == 0)
    self->built = flame_thread_ref (thread);
  g_array_set_size (self->unfinished_scopes, 0);
  g_array_set_size (self->unfinished_spans, 0);
  return thread;
}
