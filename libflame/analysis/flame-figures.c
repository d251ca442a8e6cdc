/* Picks the value of a rank without sorting, and visits the scopes in a range of time. */

#include "libflame/analysis/flame-figures.h"

gint64
flame_values_select (gint64 *values, gsize n_values, gsize index)
{
  gssize low = 0;
  gssize high = (gssize) n_values - 1;
  guint64 noise = n_values; /* not g_random_int(), whose sequence is the application's */

  while (low < high)
    {
      gssize left = low;
      gssize right = high;
      gint64 pivot;

      noise = noise * G_GUINT64_CONSTANT (6364136223846793005) + 1;
      pivot = values[low + (noise >> 24) % (high - low + 1)];
      while (left <= right)
        {
          while (values[left] < pivot)
            left++;
          while (values[right] > pivot)
            right--;
          if (left <= right)
            {
              gint64 swapped = values[left];

              values[left++] = values[right];
              values[right--] = swapped;
            }
        }

      if ((gssize) index <= right)
        high = right;
      else if ((gssize) index >= left)
        low = left;
      else
        break;
    }
  return values[index];
}

static void
foreach_in_row (const FlameSeries *row,
                const FlameRange *range,
                FlameScopeFunc func,
                gpointer user_data)
{
  gsize length = flame_series_get_length (row);
  gsize n_scopes;

  for (gsize i = range != NULL ? flame_series_find (row, range->start_ns - 1) : 0; i < length;
       i += n_scopes)
    {
      const FlameEvent *run = flame_series_get_run (row, i, &n_scopes);

      for (const FlameEvent *scope = run; scope < run + n_scopes; scope++)
        {
          gint64 overlap_ns = flame_event_get_overlap (scope, range);

          if (range != NULL && scope->start_ns > range->end_ns)
            return;

          /* To touch the range is not enough, unless the scope is an instant. */
          if (overlap_ns > 0 || scope->start_ns == scope->end_ns)
            func (scope, overlap_ns, user_data);
        }
    }
}

void
flame_thread_foreach_scope (const FlameThread *thread,
                            const FlameRange *range,
                            FlameScopeFunc func,
                            gpointer user_data)
{
  for (guint row = 0; row < thread->n_rows; row++)
    foreach_in_row (thread->rows[row], range, func, user_data);
}

gint64
flame_profile_get_dropped_until (FlameProfile *profile)
{
  gint64 until_ns = 0;

  for (guint i = 0; i < profile->n_threads; i++)
    until_ns = MAX (until_ns, profile->threads[i]->info.dropped_until_ns);
  return until_ns;
}
