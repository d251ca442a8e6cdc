/* Adds to a table a row for each name of spans. */

#include "libflame/analysis/flame-figures.h"
#include "libflame/analysis/flame-lengths.h"
#include "libflame/analysis/flame-table.h"

typedef struct
{
  FlameRow row;
  FlameLengths lengths;
} Sum;

static void
sum_free (gpointer data)
{
  flame_lengths_clear (&((Sum *) data)->lengths);
  g_free (data);
}

static void
add_span (GHashTable *sums,
          const FlameLabel *label,
          const FlameThread *thread,
          const FlameEvent *span)
{
  Sum *sum = g_hash_table_lookup (sums, GUINT_TO_POINTER (label->name_id));

  if (sum == NULL)
    {
      sum = g_new (Sum, 1);
      *sum = (Sum){ { label, label->name_id, .is_span = TRUE }, flame_lengths_init () };
      g_hash_table_insert (sums, GUINT_TO_POINTER (label->name_id), sum);
    }

  flame_lengths_add (&sum->lengths, flame_event_get_duration (span));
  sum->row.n_unfinished += (span->flags & FLAME_EVENT_UNFINISHED) != 0;
  if (sum->row.slowest == NULL ||
      flame_event_get_duration (span) > flame_event_get_duration (sum->row.slowest))
    {
      sum->row.slowest_thread = thread;
      sum->row.slowest = span;
    }
}

static void
add_thread (GHashTable *sums,
            FlameProfile *profile,
            const FlameThread *thread,
            const FlameRange *range)
{
  const FlameEvent *span;

  for (guint t = 0; t < thread->n_tracks; t++)
    for (gsize i = 0; thread->tracks[t].kind == FLAME_TRACK_SPANS &&
                      (span = flame_series_get (thread->tracks[t].events, i)) != NULL;
         i++)
      if (range == NULL || flame_range_touches (range, span->start_ns, span->end_ns))
        add_span (sums, &profile->labels[span->id], thread, span);
}

static FlameRow
finish_row (Sum *sum, gboolean lacks_older)
{
  FlameRow row = sum->row;

  row.n_calls = row.n_outermost_calls = row.n_kept = sum->lengths.count;
  row.total_ns = sum->lengths.total_ns;
  row.max_ns = flame_lengths_get_figure (&sum->lengths, FLAME_COLUMN_MAX).value;
  row.p50 = flame_lengths_get_figure (&sum->lengths, FLAME_COLUMN_P50);
  row.p95 = flame_lengths_get_figure (&sum->lengths, FLAME_COLUMN_P95);
  row.p99 = flame_lengths_get_figure (&sum->lengths, FLAME_COLUMN_P99);
  if (lacks_older)
    row.p50.kind = row.p95.kind = row.p99.kind = FLAME_FIGURE_RECENT;
  return row;
}

static int
compare_rows (gconstpointer a, gconstpointer b)
{
  const FlameRow *x = a;
  const FlameRow *y = b;

  return FLAME_COMPARE (y->total_ns, x->total_ns) ?: strcmp (x->label->name, y->label->name);
}

void
flame_table_add_spans (FlameTable *self, const FlameRange *range)
{
  FlameProfile *profile = self->tree->profile;
  g_autoptr (GHashTable) sums = g_hash_table_new_full (NULL, NULL, NULL, sum_free);
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (FlameRow));
  gboolean lacks_older =
      flame_profile_get_dropped_until (profile) > (range != NULL ? range->start_ns : 0);
  GHashTableIter iter;
  gpointer sum;

  for (guint i = 0; i < profile->n_threads; i++)
    add_thread (sums, profile, profile->threads[i], range);

  g_hash_table_iter_init (&iter, sums);
  while (g_hash_table_iter_next (&iter, NULL, &sum))
    {
      FlameRow row = finish_row (sum, lacks_older);

      g_array_append_val (rows, row);
    }

  g_array_sort (rows, compare_rows);
  self->n_spans = rows->len;
  self->spans = (FlameRow *) g_array_free (rows, FALSE);
}

const FlameRow *
flame_table_find_span (const FlameTable *self, const char *name)
{
  for (guint i = 0; i < self->n_spans; i++)
    if (g_str_equal (self->spans[i].label->name, name))
      return &self->spans[i];
  return NULL;
}
