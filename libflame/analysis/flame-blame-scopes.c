/* The first step from a stall to its culprit: down the scopes, along the heaviest of them. */

#include "libflame/analysis/flame-blame.h"
#include "libflame/analysis/flame-figures.h"
#include "libflame/analysis/flame-stops.h"
#include "libflame/base/flame-units.h"

/* A call path that was open at some time in the stall. */
typedef struct _Suspect Suspect;
struct _Suspect
{
  guint32 path;
  double kept_ns;    /* as the stall's scopes have it */
  double sampled_ns; /* as its samples have it, those in deeper paths included */
  double sampled_self_ns;
  double dated_ns;   /* the part of sampled_ns whose samples still have their own time */
  double covered_ns; /* the part of that within its kept scopes */
  Suspect *parent;
  Suspect *first_child;
  Suspect *next_sibling;
};

/* In a spin, every iteration that is not tiny is on the loop's track. */
gboolean
flame_sample_may_be_blamed (const FlameSample *sample,
                            const FlameThread *thread,
                            const FlameStall *stall)
{
  for (guint i = 0; i < thread->n_tracks && flame_stall_spins (stall) && stall->scopes->len == 0;
       i++)
    {
      const FlameSeries *events = thread->tracks[i].events;
      gsize index = flame_series_find (events, sample->time_ns);
      const FlameEvent *iteration =
          index < flame_series_get_length (events) ? flame_series_get (events, index) : NULL;

      if (thread->tracks[i].kind == FLAME_TRACK_LOOP && iteration != NULL &&
          iteration->start_ns <= sample->time_ns &&
          flame_event_get_duration (iteration) > FLAME_MAX_TINY_NS)
        return FALSE;
    }
  return flame_sample_is_own (sample);
}

/* A sample that the timeline has dropped is kept at the start of its stall. */
static gint64
get_dated_weight (const FlameSample *sample, const FlameStall *stall)
{
  return flame_sample_is_own (sample) && sample->time_ns > stall->event.start_ns ? sample->weight_ns
                                                                                 : 0;
}

static int
compare_deepest_first (gconstpointer a, gconstpointer b)
{
  return FLAME_COMPARE (((const Suspect *) b)->path, ((const Suspect *) a)->path);
}

/* Adds it and the paths around it, if they are new. */
static Suspect *
get_suspect (GHashTable *suspects, const FlameThread *thread, guint32 path)
{
  Suspect *first = NULL;
  Suspect *child = NULL;

  for (guint32 at = path;; at = thread->paths[at].parent)
    {
      Suspect *suspect = g_hash_table_lookup (suspects, &at);
      gboolean is_new = suspect == NULL;

      if (is_new)
        {
          suspect = g_new0 (Suspect, 1);
          suspect->path = at;
          g_hash_table_insert (suspects, &suspect->path, suspect);
        }

      if (child == NULL)
        first = suspect;
      else
        {
          child->parent = suspect;
          child->next_sibling = suspect->first_child;
          suspect->first_child = child;
        }

      if (!is_new || at == FLAME_ROOT_PATH)
        return first;
      child = suspect;
    }
}

/* Returns them all, the deepest first. */
static GList *
weigh_suspects (GHashTable *suspects, const FlameThread *thread, const FlameStall *stall)
{
  g_autoptr (FlameSeries) stops = flame_stops_list_in_stall (thread, stall);
  GList *deepest_first;
  guint n_samples;
  const FlameSample *samples = flame_thread_find_samples (thread, &stall->event, &n_samples);

  get_suspect (suspects, thread, FLAME_ROOT_PATH)->kept_ns =
      flame_stall_clip (stall, stops, &stall->event);
  for (guint i = 0; i < stall->scopes->len; i++)
    {
      const FlameEvent *scope = &g_array_index (stall->scopes, FlameEvent, i);
      Suspect *suspect = get_suspect (suspects, thread, scope->id);
      guint n_within;
      const FlameSample *within = flame_thread_find_samples (thread, scope, &n_within);

      suspect->kept_ns += flame_stall_clip (stall, stops, scope);
      for (guint j = 0; j < n_within; j++)
        suspect->covered_ns += get_dated_weight (&within[j], stall);
    }

  for (guint i = 0; i < n_samples; i++)
    if (flame_sample_may_be_blamed (&samples[i], thread, stall))
      {
        Suspect *suspect = get_suspect (suspects, thread, samples[i].path);

        suspect->sampled_self_ns += samples[i].weight_ns;
        suspect->dated_ns += get_dated_weight (&samples[i], stall);
      }

  deepest_first = g_list_sort (g_hash_table_get_values (suspects), compare_deepest_first);
  for (GList *link = deepest_first; link != NULL; link = link->next)
    {
      Suspect *suspect = link->data;
      double children_ns = 0;

      /* A scope that is still open lasted at least as long as its children. */
      for (Suspect *child = suspect->first_child; child != NULL; child = child->next_sibling)
        children_ns += child->kept_ns;
      suspect->kept_ns = MAX (suspect->kept_ns, children_ns);

      suspect->sampled_ns += suspect->sampled_self_ns;
      if (suspect->parent != NULL)
        {
          suspect->parent->sampled_ns += suspect->sampled_ns;
          suspect->parent->dated_ns += suspect->dated_ns;
        }
    }
  return deepest_first;
}

static double
get_unsampled (const Suspect *suspect)
{
  return MAX (0, suspect->kept_ns - suspect->sampled_ns);
}

GArray *
flame_blame_share_scopes (const FlameThread *thread, const FlameStall *stall)
{
  g_autoptr (GHashTable) suspects = g_hash_table_new_full (g_int_hash, g_int_equal, NULL, g_free);
  g_autoptr (GList) deepest_first = weigh_suspects (suspects, thread, stall);
  GArray *shares = g_array_new (FALSE, FALSE, sizeof (FlameScopeShare));

  for (GList *link = deepest_first; link != NULL; link = link->next)
    {
      const Suspect *suspect = link->data;
      FlameScopeShare share = { suspect->path, suspect->kept_ns, get_unsampled (suspect) };

      for (const Suspect *child = suspect->first_child; child != NULL; child = child->next_sibling)
        share.unsampled_ns = MAX (0, share.unsampled_ns - get_unsampled (child));
      g_array_append_val (shares, share);
    }
  return shares;
}

/* What the samples saw of it, and the stall's scopes do not explain: short or open calls. On a
 * busy machine a scope is longer than its samples, so their times have to tell. */
static double
get_unexplained (const Suspect *suspect)
{
  return MAX (
      0, MAX (suspect->sampled_ns - suspect->kept_ns, suspect->dated_ns - suspect->covered_ns));
}

/* The child that covers most of the @time_ns in @parent, if that is no less than the parent's self
 * time; then @time_ns becomes the child's. In a spin, self time is the loop's own and is ignored.
 * Samples cover only a part of a stall, so they are not counted as they are: they tell how to share
 * out the time that no kept child accounts for. */
static const Suspect *
find_heaviest_child (const Suspect *parent, gboolean spins, double *time_ns)
{
  const Suspect *heaviest = NULL;
  double rest_ns = *time_ns;
  double unexplained_ns = parent->sampled_self_ns;
  double heaviest_ns = 0;
  double scale;

  for (const Suspect *child = parent->first_child; child != NULL; child = child->next_sibling)
    {
      rest_ns = MAX (0, rest_ns - child->kept_ns);
      unexplained_ns += get_unexplained (child);
    }

  scale = unexplained_ns > 0 ? rest_ns / unexplained_ns : 0;
  for (const Suspect *child = parent->first_child; child != NULL; child = child->next_sibling)
    {
      double child_ns = child->kept_ns + scale * get_unexplained (child);

      rest_ns -= scale * get_unexplained (child);
      if (child_ns > heaviest_ns)
        {
          heaviest = child;
          heaviest_ns = child_ns;
        }
    }

  *time_ns = heaviest_ns;
  return spins || heaviest_ns >= rest_ns ? heaviest : NULL;
}

void
flame_part_set_scopes (FlamePart *part, const FlameThread *thread, guint32 path)
{
  part->n_scopes = thread->paths[path].depth;
  g_array_set_size (part->path, part->n_scopes);
  for (const FlamePath *at = &thread->paths[path]; at->depth > 0; at = &thread->paths[at->parent])
    g_array_index (part->path, guint32, at->depth - 1) = at->label;
}

guint32
flame_blame_scopes (const FlameThread *thread, const FlameStall *stall, FlamePart *part)
{
  g_autoptr (GHashTable) suspects = g_hash_table_new_full (g_int_hash, g_int_equal, NULL, g_free);
  gboolean spins = flame_stall_spins (stall);
  guint32 path = FLAME_ROOT_PATH;
  double time_ns = flame_stall_get_own_time (thread, stall);

  /* The only scope of a spin is the source that spins, whatever else ran meanwhile. */
  if (spins && stall->scopes->len == 1)
    path = g_array_index (stall->scopes, FlameEvent, 0).id;

  g_list_free (weigh_suspects (suspects, thread, stall));
  for (const Suspect *suspect = get_suspect (suspects, thread, path); suspect != NULL;
       suspect = find_heaviest_child (suspect, spins, &time_ns))
    {
      path = suspect->path;
      part->duration_ns = MIN (time_ns, FLAME_MAX_TIME_NS);
    }

  flame_part_set_scopes (part, thread, path);
  return path;
}
