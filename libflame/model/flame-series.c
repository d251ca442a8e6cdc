/* A sequence of events whose copies share their memory. */

#include "libflame/model/flame-series.h"

#include "libflame/base/flame-bisect.h"

/* Chunks grow with the series, so that a deep tree of single scopes stays small. */
#define MIN_CHUNK_EVENTS 2
#define MAX_CHUNK_EVENTS 8192

typedef struct
{
  GBytes *chunk;
  const FlameEvent *events;
  gsize first; /* the index of events[0] in the series */
  gsize n_events;
} Slice;

struct _FlameSeries
{
  GArray *slices; /* none is empty */
  gsize length;

  /* The unused end of the last chunk. No copy sees it, so it is this series' alone to write. */
  FlameEvent *spare;
  gsize n_spare;
};

static void
slice_clear (gpointer data)
{
  g_bytes_unref (((Slice *) data)->chunk);
}

static Slice *
get_slice (const FlameSeries *self, guint index)
{
  return &g_array_index (self->slices, Slice, index);
}

static void
add_slice (FlameSeries *self, GBytes *chunk, const FlameEvent *events, gsize n_events)
{
  Slice slice = { g_bytes_ref (chunk), events, self->length, n_events };

  g_array_append_val (self->slices, slice);
  self->length += n_events;
  self->n_spare = 0;
}

FlameSeries *
flame_series_new (void)
{
  FlameSeries *self = g_new0 (FlameSeries, 1);

  self->slices = g_array_new (FALSE, FALSE, sizeof (Slice));
  g_array_set_clear_func (self->slices, slice_clear);
  return self;
}

FlameSeries *
flame_series_copy (const FlameSeries *self)
{
  FlameSeries *copy = flame_series_new ();

  for (guint i = 0; i < self->slices->len; i++)
    {
      const Slice *slice = get_slice (self, i);

      add_slice (copy, slice->chunk, slice->events, slice->n_events);
    }
  return copy;
}

void
flame_series_free (FlameSeries *self)
{
  g_array_unref (self->slices);
  g_free (self);
}

void
flame_series_append (FlameSeries *self, const FlameEvent *event)
{
  if (self->n_spare == 0)
    {
      gsize capacity = CLAMP (self->length, MIN_CHUNK_EVENTS, MAX_CHUNK_EVENTS);
      FlameEvent *events = g_new (FlameEvent, capacity);
      g_autoptr (GBytes) chunk = g_bytes_new_take (events, capacity * sizeof (FlameEvent));

      add_slice (self, chunk, events, 0);
      self->spare = events;
      self->n_spare = capacity;
    }

  *self->spare++ = *event;
  self->n_spare--;
  self->length++;
  get_slice (self, self->slices->len - 1)->n_events++;
}

void
flame_series_append_bytes (FlameSeries *self, GBytes *events)
{
  gsize n_events = g_bytes_get_size (events) / sizeof (FlameEvent);

  if (n_events > 0)
    add_slice (self, events, g_bytes_get_data (events, NULL), n_events);
}

void
flame_series_remove_first (FlameSeries *self, gsize n_events)
{
  guint n_emptied = 0;

  g_assert (n_events <= self->length);

  for (guint i = 0; i < self->slices->len; i++)
    {
      Slice *slice = get_slice (self, i);
      gsize n_removed = MIN (slice->n_events, n_events - MIN (n_events, slice->first));

      slice->events += n_removed;
      slice->n_events -= n_removed;
      slice->first -= MIN (n_events, slice->first);
      n_emptied += slice->n_events == 0;
    }

  g_array_remove_range (self->slices, 0, n_emptied);
  self->length -= n_events;
  if (self->length == 0)
    self->n_spare = 0;
}

gsize
flame_series_get_length (const FlameSeries *self)
{
  return self->length;
}

const FlameEvent *
flame_series_get_run (const FlameSeries *self, gsize index, gsize *n_events)
{
  const Slice *slice;

  *n_events = 0;
  if (index >= self->length)
    return NULL;

  slice = get_slice (
      self, FLAME_BISECT (i, 1, self->slices->len, get_slice (self, i)->first > index) - 1);
  *n_events = slice->first + slice->n_events - index;
  return &slice->events[index - slice->first];
}

const FlameEvent *
flame_series_get (const FlameSeries *self, gsize index)
{
  gsize n_events;

  return flame_series_get_run (self, index, &n_events);
}

static const FlameEvent *
slice_get_last (const Slice *slice)
{
  return &slice->events[slice->n_events - 1];
}

const FlameEvent *
flame_series_get_last (const FlameSeries *self)
{
  return self->length > 0 ? slice_get_last (get_slice (self, self->slices->len - 1)) : NULL;
}

gint64
flame_series_get_end (const FlameSeries *self)
{
  return self->length > 0 ? flame_series_get_last (self)->end_ns : 0;
}

gsize
flame_series_find (const FlameSeries *self, gint64 time_ns)
{
  gsize index = FLAME_BISECT (i, 0, self->slices->len,
                              slice_get_last (get_slice (self, i))->end_ns > time_ns);
  const Slice *slice;

  if (index == self->slices->len)
    return self->length;

  slice = get_slice (self, index);
  return slice->first + FLAME_BISECT (i, 0, slice->n_events, slice->events[i].end_ns > time_ns);
}

int
flame_event_compare (gconstpointer a, gconstpointer b)
{
  const FlameEvent *first = a;
  const FlameEvent *second = b;

  return first->start_ns != second->start_ns ? FLAME_COMPARE (first->start_ns, second->start_ns)
                                             : FLAME_COMPARE (first->end_ns, second->end_ns);
}
