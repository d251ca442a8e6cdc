/* Finds the way to a cause that many parts pass through: from the cause outwards, at each step to
 * the caller that has most of their time. */

#include "libflame/analysis/flame-blame.h"
#include "libflame/analysis/flame-causes.h"
#include "libflame/analysis/flame-figures.h"
#include "libflame/model/flame-pool.h"

/* One part, on the way out from the cause. */
typedef struct
{
  const FlamePart *part;
  guint n_left; /* names that are still outside */
} Way;

typedef struct
{
  guint32 name; /* the key in a pool */
  guint32 label;
  gint64 time_ns;
} Vote;

static gboolean
has_name_of (FlameProfile *profile, guint32 label, guint32 other)
{
  return profile->labels[label].name_id == profile->labels[other].name_id;
}

static GArray *
list_ways (FlameProfile *profile, GPtrArray *parts, guint32 cause)
{
  GArray *ways = g_array_new (FALSE, FALSE, sizeof (Way));

  for (guint i = 0; i < parts->len; i++)
    {
      Way way = { parts->pdata[i] };

      while (way.n_left < way.part->path->len &&
             !has_name_of (profile, flame_part_get_label (way.part, way.n_left), cause))
        way.n_left++;
      if (way.n_left < way.part->path->len)
        g_array_append_val (ways, way);
    }
  return ways;
}

static guint32
get_caller (const Way *way)
{
  return way->n_left > 0 ? flame_part_get_label (way->part, way->n_left - 1) : 0;
}

static guint32
get_system_call (const Way *way)
{
  return way->n_left + 1 == way->part->path->len ? way->part->system_call : 0;
}

static int
compare_votes (gconstpointer a, gconstpointer b)
{
  return FLAME_COMPARE (((const Vote *) b)->time_ns, ((const Vote *) a)->time_ns);
}

/* A Vote for each name that @choose gives for some of @ways, heaviest first. */
static GArray *
hold_vote (FlameProfile *profile,
           GArray *ways,
           guint32 (*choose) (const Way *way),
           gint64 *total_ns)
{
  g_autoptr (FlamePool) pool = flame_pool_new (offsetof (Vote, label), sizeof (Vote));
  GArray *votes = g_array_new (FALSE, FALSE, sizeof (Vote));

  *total_ns = 0;
  for (guint i = 0; i < ways->len; i++)
    {
      const Way *way = &g_array_index (ways, Way, i);
      guint32 label = choose (way);
      Vote key = { profile->labels[label].name_id + 1, label };
      Vote *vote = flame_pool_get (pool, flame_pool_intern (pool, &key));

      vote->label = label;
      flame_accumulate (&vote->time_ns, way->part->duration_ns);
      flame_accumulate (total_ns, way->part->duration_ns);
    }

  g_array_append_vals (votes, flame_pool_get (pool, 1), flame_pool_get_length (pool) - 1);
  g_array_sort (votes, compare_votes);
  return votes;
}

static void
find_activity (FlamePart *cause, FlameProfile *profile, GArray *ways)
{
  gint64 activity_ns[FLAME_ACTIVITY_MIXED + 1] = { 0 };
  g_autoptr (GArray) calls = hold_vote (profile, ways, get_system_call, &cause->duration_ns);

  if (g_array_index (calls, Vote, 0).time_ns > cause->duration_ns / 2)
    cause->system_call = g_array_index (calls, Vote, 0).label;

  for (guint i = 0; i < ways->len; i++)
    {
      const FlamePart *part = g_array_index (ways, Way, i).part;

      flame_accumulate (&activity_ns[part->activity], part->duration_ns);
      if (activity_ns[part->activity] >= (1 - FLAME_MIN_CAUSE) * cause->duration_ns)
        cause->activity = part->activity;
    }
}

/* Goes one name further out, along those of @ways that have the heaviest caller. Returns that. */
static guint32
step_out (FlameCause *self, FlameProfile *profile, GArray *ways)
{
  gint64 total_ns;
  g_autoptr (GArray) callers = hold_vote (profile, ways, get_caller, &total_ns);
  const Vote *heaviest = &g_array_index (callers, Vote, 0);
  guint n_kept = 0;

  if (self->callers->len == 0)
    {
      self->n_common++;
      for (guint i = 0; i < callers->len && heaviest->time_ns < (1 - FLAME_MIN_CAUSE) * total_ns;
           i++)
        g_array_append_val (self->callers, g_array_index (callers, Vote, i).label);
    }

  for (guint i = 0; i < ways->len; i++)
    {
      Way way = g_array_index (ways, Way, i);

      if (has_name_of (profile, get_caller (&way), heaviest->label))
        g_array_index (ways, Way, n_kept++) = (Way){ way.part, MAX (way.n_left, 1) - 1 };
    }
  g_array_set_size (ways, n_kept);
  return heaviest->label;
}

FlameCause
flame_cause_trace (FlameProfile *profile, GPtrArray *parts, guint32 label)
{
  FlameCause self = { { FLAME_ACTIVITY_MIXED,
                        .path = g_array_new (FALSE, FALSE, sizeof (guint32)) },
                      .callers = g_array_new (FALSE, FALSE, sizeof (guint32)) };
  g_autoptr (GArray) ways = list_ways (profile, parts, label);
  const FlamePart *part;
  guint n_names = 1;

  if (ways->len == 0)
    return self;

  find_activity (&self.part, profile, ways);
  while (step_out (&self, profile, ways) != 0)
    n_names++;

  part = g_array_index (ways, Way, 0).part;
  g_array_append_vals (self.part.path, part->path->data, MIN (n_names, part->path->len));
  self.part.n_scopes = MIN (part->n_scopes, n_names);
  return self;
}

void
flame_cause_clear (FlameCause *self)
{
  g_array_unref (self->part.path);
  g_array_unref (self->callers);
}
