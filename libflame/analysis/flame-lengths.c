/* Works out the count, total and percentiles of a set of durations. */

#include "libflame/analysis/flame-lengths.h"

#include "libflame/analysis/flame-figures.h"

FlameLengths
flame_lengths_init (void)
{
  return (FlameLengths){ g_array_new (FALSE, FALSE, sizeof (gint64)) };
}

void
flame_lengths_clear (FlameLengths *self)
{
  g_array_unref (self->listed);
}

void
flame_lengths_add (FlameLengths *self, gint64 length_ns)
{
  g_array_append_val (self->listed, length_ns);
  flame_accumulate (&self->count, 1);
  flame_accumulate (&self->total_ns, length_ns);
}

static FlameFigure
get_percentile (FlameLengths *self, int percent)
{
  gint64 n_longer = self->count - flame_percentile_get_rank (percent, self->count);

  if (n_longer < self->listed->len)
    {
      gint64 length_ns = flame_values_select (&g_array_index (self->listed, gint64, 0),
                                              self->listed->len, self->listed->len - 1 - n_longer);

      if (length_ns >= self->unlisted_ns)
        return (FlameFigure){ length_ns, FLAME_FIGURE_EXACT };
    }
  return (FlameFigure){ self->unlisted_ns, FLAME_FIGURE_AT_MOST };
}

FlameFigure
flame_lengths_get_figure (FlameLengths *self, FlameColumn column)
{
  if (self->count == 0)
    return (FlameFigure){ 0, FLAME_FIGURE_UNKNOWN };

  switch (column)
    {
    case FLAME_COLUMN_CALLS:
      return (FlameFigure){ self->count, FLAME_FIGURE_EXACT };
    case FLAME_COLUMN_SELF:
    case FLAME_COLUMN_TOTAL:
      return (FlameFigure){ self->total_ns - self->twice_ns, FLAME_FIGURE_EXACT };
    case FLAME_COLUMN_SELF_PER_CALL:
    case FLAME_COLUMN_TOTAL_PER_CALL:
      return (FlameFigure){ self->total_ns / self->count, FLAME_FIGURE_EXACT };
    case FLAME_COLUMN_P50:
      return get_percentile (self, 50);
    case FLAME_COLUMN_P95:
      return get_percentile (self, 95);
    case FLAME_COLUMN_P99:
      return get_percentile (self, 99);
    case FLAME_COLUMN_MAX:
      return get_percentile (self, 100);
    default:
      return (FlameFigure){ 0, FLAME_FIGURE_UNKNOWN };
    }
}
