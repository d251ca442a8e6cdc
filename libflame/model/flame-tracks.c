/* Spreads events that may overlap, such as spans, over lanes in which none do. */

#include "libflame/model/flame-tracks.h"

/* How many lanes an event tries before it gets a new one, which keeps the cost linear. */
#define N_PROBES 64

/* The tracks of one kind, or of one counter. */
typedef struct
{
  FlameTrackKind kind;
  GPtrArray *lanes; /* FlameSeries */
  guint next_probe;
  GArray *incoming; /* FlameEvent, not yet in a lane */
} Group;

struct _FlameTracks
{
  GTree *groups; /* by kind; a counter's key is its label, counted from FLAME_TRACK_COUNTER */
};

static void
group_free (gpointer data)
{
  Group *group = data;

  g_ptr_array_unref (group->lanes);
  g_array_unref (group->incoming);
  g_free (group);
}

static int
compare_keys (gconstpointer a, gconstpointer b, gpointer user_data)
{
  return FLAME_COMPARE (GPOINTER_TO_UINT (a), GPOINTER_TO_UINT (b));
}

FlameTracks *
flame_tracks_new (void)
{
  FlameTracks *self = g_new0 (FlameTracks, 1);

  self->groups = g_tree_new_full (compare_keys, NULL, NULL, group_free);
  return self;
}

void
flame_tracks_free (FlameTracks *self)
{
  g_tree_unref (self->groups);
  g_free (self);
}

static Group *
ensure_group (FlameTracks *self, FlameTrackKind kind, guint32 label)
{
  gpointer key = GUINT_TO_POINTER (kind == FLAME_TRACK_COUNTER ? kind + label : kind);
  Group *group = g_tree_lookup (self->groups, key);

  if (group == NULL)
    {
      group = g_new0 (Group, 1);
      group->kind = kind;
      group->lanes = g_ptr_array_new_with_free_func ((GDestroyNotify) flame_series_free);
      group->incoming = g_array_new (FALSE, FALSE, sizeof (FlameEvent));
      g_tree_insert (self->groups, key, group);
    }
  return group;
}

void
flame_tracks_add (FlameTracks *self, FlameTrackKind kind, const FlameEvent *event)
{
  g_array_append_vals (ensure_group (self, kind, event->id)->incoming, event, 1);
}

/* Tries the first lanes, so that few are used, and then takes the others in turn. */
static FlameSeries *
find_lane (Group *group, gint64 start_ns)
{
  guint n_lanes = group->lanes->len;

  for (guint i = 0; i < MIN (n_lanes, 2 * N_PROBES); i++)
    {
      guint index = i < N_PROBES ? i : N_PROBES + group->next_probe++ % (n_lanes - N_PROBES);
      FlameSeries *lane = g_ptr_array_index (group->lanes, index);

      if (group->kind == FLAME_TRACK_COUNTER || flame_series_get_end (lane) <= start_ns)
        return lane;
    }

  g_ptr_array_add (group->lanes, flame_series_new ());
  return g_ptr_array_index (group->lanes, n_lanes);
}

static void
place_events (Group *group, GArray *events)
{
  g_array_sort (events, flame_event_compare);

  for (guint i = 0; i < events->len; i++)
    {
      FlameEvent event = g_array_index (events, FlameEvent, i);
      FlameSeries *lane = find_lane (group, event.start_ns);

      /* A counter has one lane. A value that one thread stored late follows those of others. */
      if (group->kind == FLAME_TRACK_COUNTER)
        event.start_ns = event.end_ns = MAX (event.start_ns, flame_series_get_end (lane));
      flame_series_append (lane, &event);
    }
}

static void
place_incoming (Group *group)
{
  if (group->incoming->len > 0)
    {
      place_events (group, group->incoming);
      g_free (g_array_steal (group->incoming, NULL));
    }
}

void
flame_tracks_drop_until (FlameTracks *self, FlameTrackKind first_kind, gint64 time_ns)
{
  for (GTreeNode *node = g_tree_lower_bound (self->groups, GUINT_TO_POINTER (first_kind));
       node != NULL; node = g_tree_node_next (node))
    {
      Group *group = g_tree_node_value (node);

      place_incoming (group);
      for (guint i = 0; i < group->lanes->len; i++)
        {
          FlameSeries *lane = g_ptr_array_index (group->lanes, i);

          flame_series_remove_first (lane, flame_series_find (lane, time_ns));
        }
    }
}

static void
build_group (Group *group, GArray *unfinished_spans, GArray *tracks)
{
  g_autoptr (GPtrArray) lanes = g_ptr_array_new ();
  Group draft = { .kind = group->kind, .lanes = lanes };

  place_incoming (group);
  for (guint i = 0; i < group->lanes->len; i++)
    if (flame_series_get_length (g_ptr_array_index (group->lanes, i)) > 0)
      g_ptr_array_add (lanes, flame_series_copy (g_ptr_array_index (group->lanes, i)));

  if (group->kind == FLAME_TRACK_SPANS)
    place_events (&draft, unfinished_spans);

  for (guint i = 0; i < lanes->len; i++)
    {
      FlameTrack track = { group->kind, g_ptr_array_index (lanes, i) };

      g_array_append_val (tracks, track);
    }
}

void
flame_tracks_build (FlameTracks *self, GArray *unfinished_spans, FlameThread *thread)
{
  GArray *tracks = g_array_new (FALSE, FALSE, sizeof (FlameTrack));

  if (unfinished_spans->len > 0)
    ensure_group (self, FLAME_TRACK_SPANS, 0);

  for (GTreeNode *node = g_tree_node_first (self->groups); node != NULL;
       node = g_tree_node_next (node))
    build_group (g_tree_node_value (node), unfinished_spans, tracks);

  thread->n_tracks = tracks->len;
  thread->tracks = (FlameTrack *) g_array_free (tracks, FALSE);
}
