/* The first step from a stall to its culprit: down the scopes, along the heaviest of them. */

#include "libflame/analysis/flame-blame.h"
#include "libflame/analysis/flame-figures.h"

/* A call path that was open at some time in the stall. */
typedef struct _Suspect Suspect;
struct _Suspect
{
  guint32 path;
  double kept_ns;    /* as the stall's scopes have it */
  double sampled_ns; /* as its samples have it, those in deeper paths included */
  double sampled_self_ns;
  Suspect *parent;
  Suspect *first_child;
  Suspect *next_sibling;
};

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

static void
weigh_suspects (GHashTable *suspects, const FlameThread *thread, const FlameStall *stall)
{
  const FlameRange range = { stall->event.start_ns, stall->event.end_ns };
  g_autoptr (GList) deepest_first = NULL;
  guint n_samples;
  const FlameSample *samples = flame_thread_find_samples (thread, &stall->event, &n_samples);

  for (guint i = 0; i < stall->scopes->len; i++)
    {
      const FlameEvent *scope = &g_array_index (stall->scopes, FlameEvent, i);

      get_suspect (suspects, thread, scope->id)->kept_ns += flame_event_get_overlap (scope, &range);
    }

  for (guint i = 0; i < n_samples; i++)
    get_suspect (suspects, thread, samples[i].path)->sampled_self_ns += samples[i].weight_ns;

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
        suspect->parent->sampled_ns += suspect->sampled_ns;
    }
}

/* What the samples saw of it, and the stall's scopes do not explain: short or open calls. */
static double
get_unexplained (const Suspect *suspect)
{
  return MAX (0, suspect->sampled_ns - suspect->kept_ns);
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

guint32
flame_blame_scopes (const FlameThread *thread, const FlameStall *stall)
{
  g_autoptr (GHashTable) suspects = g_hash_table_new_full (g_int_hash, g_int_equal, NULL, g_free);
  const Suspect *suspect = get_suspect (suspects, thread, FLAME_ROOT_PATH);
  double time_ns = flame_event_get_duration (&stall->event);
  gboolean spins = (stall->event.flags & FLAME_EVENT_SPIN) != 0;
  guint32 path = FLAME_ROOT_PATH;

  weigh_suspects (suspects, thread, stall);
  while ((suspect = find_heaviest_child (suspect, spins, &time_ns)) != NULL)
    path = suspect->path;
  return path;
}
