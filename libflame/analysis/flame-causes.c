/* Groups culprits by cause.
 *
 * The cause of some parts is the innermost name that has more than half of their time, by whichever
 * way they reach it. Culprits with the same cause make a group. Near a half, chance decides which
 * name that is, so groups are then joined if their time went mostly to the same places. */

#include "libflame/analysis/flame-causes.h"

#include "libflame/analysis/flame-blame.h"

/* A group is compared with at most this many heavier ones, which keeps the cost linear. */
#define MAX_COMPARED 32

/* The time of one name in some parts. */
typedef struct
{
  guint32 label;
  double total_ns;
  double self_ns;
  double inner_ns; /* the sum of each part's time, times the number of names inside this one */
  const FlamePart *counted; /* recursion counts once */
} Weight;

typedef struct
{
  FlameProfile *profile;
  GHashTable *of_name; /* name_id → Weight; 0 is for parts with no path */
  double total_ns;
} Weights;

typedef struct
{
  Weights weights;
  guint number;
} Group;

static Weights
weights_init (FlameProfile *profile)
{
  return (Weights){ profile, g_hash_table_new_full (NULL, NULL, NULL, g_free) };
}

static void
weights_clear (Weights *self)
{
  g_hash_table_unref (self->of_name);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Weights, weights_clear)

static gpointer
get_key (FlameProfile *profile, guint32 label)
{
  return GUINT_TO_POINTER (profile->labels[label].name_id);
}

static Weight *
get_weight (Weights *self, guint32 label)
{
  Weight *weight = g_hash_table_lookup (self->of_name, get_key (self->profile, label));

  if (weight == NULL)
    {
      weight = g_memdup2 (&(Weight){ label }, sizeof *weight);
      g_hash_table_insert (self->of_name, get_key (self->profile, label), weight);
    }
  return weight;
}

static guint32
get_label (const FlamePart *part, guint index)
{
  return g_array_index (part->path, guint32, index);
}

static guint32
get_innermost (const FlamePart *part)
{
  return part->path->len > 0 ? get_label (part, part->path->len - 1) : 0;
}

static void
add_part (Weights *self, const FlamePart *part)
{
  guint length = part->path->len;

  self->total_ns += part->duration_ns;
  get_weight (self, get_innermost (part))->self_ns += part->duration_ns;
  for (guint i = length; i-- > 0;)
    {
      Weight *weight = get_weight (self, get_label (part, i));

      if (weight->counted != part)
        {
          weight->total_ns += part->duration_ns;
          weight->inner_ns += (double) part->duration_ns * (length - 1 - i);
          weight->counted = part;
        }
    }
}

/* The time of a spin goes by in the loop, and its cause is what keeps being dispatched. */
static void
list_parts (GPtrArray *parts, const FlameCulprit *culprit)
{
  if (flame_stall_spins (culprit->stall))
    g_ptr_array_add (parts, (gpointer) &culprit->main);
  else
    for (guint i = 0; i < culprit->parts->len; i++)
      if (g_array_index (culprit->parts, FlamePart, i).activity != FLAME_ACTIVITY_STOPPED)
        g_ptr_array_add (parts, &g_array_index (culprit->parts, FlamePart, i));
}

static void
add_parts (Weights *self, GPtrArray *parts)
{
  for (guint i = 0; i < parts->len; i++)
    add_part (self, parts->pdata[i]);
}

/* An inner name has no more time than those around it, and fewer names inside it. */
static gboolean
is_further_in (const Weight *a, const Weight *b)
{
  if (a->total_ns != b->total_ns)
    return a->total_ns < b->total_ns;
  return a->inner_ns != b->inner_ns ? a->inner_ns < b->inner_ns : a->label < b->label;
}

/* If no name has more than half, the heaviest of those in which a part ends. NULL if there is none.
 */
static const Weight *
find_cause (const Weights *self)
{
  const Weight *cause = NULL;
  const Weight *heaviest = NULL;
  const Weight *weight;
  GHashTableIter iter;

  g_hash_table_iter_init (&iter, self->of_name);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &weight))
    {
      if (weight->total_ns > self->total_ns / 2 && (cause == NULL || is_further_in (weight, cause)))
        cause = weight;
      if (weight->self_ns > 0 && weight->total_ns >= FLAME_MIN_CAUSE * self->total_ns &&
          (heaviest == NULL || weight->self_ns > heaviest->self_ns))
        heaviest = weight;
    }
  return cause ?: heaviest;
}

/* From 0 to 1: how much of their time the two spent in the same places. */
static double
compare_places (const Weights *a, const Weights *b)
{
  double overlap = 0;
  const Weight *weight;
  const Weight *other;
  gpointer name;
  GHashTableIter iter;

  g_hash_table_iter_init (&iter, a->of_name);
  while (g_hash_table_iter_next (&iter, &name, (gpointer *) &weight))
    if (weight->self_ns > 0 && (other = g_hash_table_lookup (b->of_name, name)) != NULL)
      overlap += MIN (weight->self_ns / a->total_ns, other->self_ns / MAX (b->total_ns, 1));
  return overlap;
}

static void
group_free (gpointer data)
{
  weights_clear (&((Group *) data)->weights);
  g_free (data);
}

static int
compare_heaviest_first (gconstpointer a, gconstpointer b)
{
  return FLAME_COMPARE ((*(Group *const *) b)->weights.total_ns,
                        (*(Group *const *) a)->weights.total_ns);
}

static void
join_similar (GPtrArray *groups)
{
  const Group *leaders[MAX_COMPARED];
  guint n_leaders = 0;

  g_ptr_array_sort (groups, compare_heaviest_first);
  for (guint i = 0; i < groups->len; i++)
    {
      Group *group = groups->pdata[i];
      double best = 0.5;

      group->number = i;
      for (guint j = 0; j < n_leaders; j++)
        {
          double overlap = compare_places (&group->weights, &leaders[j]->weights);

          if (overlap > best)
            {
              best = overlap;
              group->number = leaders[j]->number;
            }
        }

      if (group->number == i && n_leaders < MAX_COMPARED)
        leaders[n_leaders++] = group;
    }
}

guint *
flame_causes_group (FlameProfile *profile, GArray *culprits)
{
  g_autoptr (GPtrArray) groups = g_ptr_array_new_with_free_func (group_free);
  g_autoptr (GHashTable) group_of_cause = g_hash_table_new (NULL, NULL);
  g_autofree Group **group_of_culprit = g_new (Group *, culprits->len);
  guint *numbers = g_new (guint, culprits->len);

  for (guint i = 0; i < culprits->len; i++)
    {
      g_autoptr (GPtrArray) parts = g_ptr_array_new ();
      g_auto (Weights) weights = weights_init (profile);
      const Weight *cause;
      gpointer key;
      Group *group;

      list_parts (parts, &g_array_index (culprits, FlameCulprit, i));
      add_parts (&weights, parts);
      cause = find_cause (&weights);
      key = get_key (profile, cause != NULL ? cause->label : 0);

      if ((group = g_hash_table_lookup (group_of_cause, key)) == NULL)
        {
          group = g_memdup2 (&(Group){ weights_init (profile) }, sizeof *group);
          g_ptr_array_add (groups, group);
          g_hash_table_insert (group_of_cause, key, group);
        }
      add_parts (&group->weights, parts);
      group_of_culprit[i] = group;
    }

  join_similar (groups);
  for (guint i = 0; i < culprits->len; i++)
    numbers[i] = group_of_culprit[i]->number;
  return numbers;
}

/* One part that passes through the cause, on the way out from there. */
typedef struct
{
  const FlamePart *part;
  guint n_left; /* names that are still outside */
} Way;

static GArray *
list_ways (FlameProfile *profile, GPtrArray *parts, guint32 cause)
{
  GArray *ways = g_array_new (FALSE, FALSE, sizeof (Way));

  for (guint i = 0; i < parts->len; i++)
    {
      Way way = { parts->pdata[i] };

      while (way.n_left < way.part->path->len &&
             get_key (profile, get_label (way.part, way.n_left)) != get_key (profile, cause))
        way.n_left++;
      if (way.n_left < way.part->path->len)
        g_array_append_val (ways, way);
    }
  return ways;
}

static guint32
get_caller (const Way *way)
{
  return way->n_left > 0 ? get_label (way->part, way->n_left - 1) : 0;
}

static guint32
get_system_call (const Way *way)
{
  return way->n_left + 1 == way->part->path->len ? way->part->system_call : 0;
}

static int
compare_weights (gconstpointer a, gconstpointer b)
{
  return FLAME_COMPARE (((const Weight *) b)->total_ns, ((const Weight *) a)->total_ns)
             ?: FLAME_COMPARE (((const Weight *) a)->label, ((const Weight *) b)->label);
}

/* Of the labels that @choose gives for @ways, those with at least @min_share, heaviest first. */
static GArray *
vote (FlameProfile *profile, GArray *ways, guint32 (*choose) (const Way *way), double min_share)
{
  g_auto (Weights) weights = weights_init (profile);
  g_autoptr (GList) sorted = NULL;
  GArray *labels = g_array_new (FALSE, FALSE, sizeof (guint32));

  for (guint i = 0; i < ways->len; i++)
    {
      const Way *way = &g_array_index (ways, Way, i);

      get_weight (&weights, choose (way))->total_ns += way->part->duration_ns;
      weights.total_ns += way->part->duration_ns;
    }

  sorted = g_list_sort (g_hash_table_get_values (weights.of_name), compare_weights);
  for (GList *link = sorted; link != NULL; link = link->next)
    {
      const Weight *weight = link->data;

      if (weight->total_ns >= min_share * weights.total_ns)
        g_array_append_val (labels, weight->label);
    }
  return labels;
}

static FlameActivity
find_activity (GArray *ways)
{
  double activity_ns[FLAME_ACTIVITY_MIXED + 1] = { 0 };
  double total_ns = 0;
  FlameActivity activity = 0;

  for (guint i = 0; i < ways->len; i++)
    {
      const FlamePart *part = g_array_index (ways, Way, i).part;

      activity_ns[part->activity] += part->duration_ns;
      total_ns += part->duration_ns;
    }

  while (activity < FLAME_ACTIVITY_MIXED &&
         activity_ns[activity] < (1 - FLAME_MIN_CAUSE) * total_ns)
    activity++;
  return activity;
}

/* Goes out from the cause, at each step to the heaviest caller, until one way is left. */
static void
trace_path (FlameCause *self, FlameProfile *profile, GArray *ways)
{
  const FlamePart *part;

  for (guint n_names = 1;; n_names++)
    {
      g_autoptr (GArray) callers = vote (profile, ways, get_caller, 0);
      guint32 heaviest = g_array_index (callers, guint32, 0);
      guint n_kept = 0;

      if (self->callers->len == 0)
        {
          g_autoptr (GArray) large = vote (profile, ways, get_caller, FLAME_MIN_CAUSE);

          self->n_common = n_names;
          if (large->len != 1)
            g_array_append_vals (self->callers, callers->data, callers->len);
        }

      for (guint i = 0; i < ways->len; i++)
        {
          Way way = g_array_index (ways, Way, i);

          if (get_key (profile, get_caller (&way)) == get_key (profile, heaviest))
            g_array_index (ways, Way, n_kept++) = (Way){ way.part, MAX (way.n_left, 1) - 1 };
        }
      g_array_set_size (ways, n_kept);

      if (heaviest == 0)
        {
          part = g_array_index (ways, Way, 0).part;
          g_array_append_vals (self->part.path, part->path->data, n_names);
          self->part.n_scopes = MIN (part->n_scopes, n_names);
          return;
        }
    }
}

FlameCause
flame_cause_find (FlameProfile *profile, const FlameCulprit *culprits, guint n_culprits)
{
  FlameCause self = { { FLAME_ACTIVITY_MIXED,
                        .path = g_array_new (FALSE, FALSE, sizeof (guint32)) },
                      .callers = g_array_new (FALSE, FALSE, sizeof (guint32)) };
  g_autoptr (GPtrArray) parts = g_ptr_array_new ();
  g_auto (Weights) weights = weights_init (profile);
  g_autoptr (GArray) ways = NULL;
  g_autoptr (GArray) system_calls = NULL;
  const Weight *cause;

  for (guint i = 0; i < n_culprits; i++)
    list_parts (parts, &culprits[i]);
  add_parts (&weights, parts);
  self.parts_ns = MIN (weights.total_ns, FLAME_MAX_TIME_NS);
  if ((cause = find_cause (&weights)) == NULL)
    return self;

  ways = list_ways (profile, parts, cause->label);
  system_calls = vote (profile, ways, get_system_call, 0.5);
  self.share = cause->total_ns / weights.total_ns;
  self.part.duration_ns = MIN (cause->total_ns, FLAME_MAX_TIME_NS);
  self.part.activity = find_activity (ways);
  self.part.system_call = system_calls->len > 0 ? g_array_index (system_calls, guint32, 0) : 0;
  trace_path (&self, profile, ways);
  return self;
}

void
flame_cause_clear (FlameCause *self)
{
  g_array_unref (self->part.path);
  g_array_unref (self->callers);
}

double
flame_culprit_get_share (FlameProfile *profile, const FlameCulprit *culprit)
{
  g_autoptr (GPtrArray) parts = g_ptr_array_new ();
  g_auto (Weights) weights = weights_init (profile);

  list_parts (parts, culprit);
  add_parts (&weights, parts);
  return get_weight (&weights, get_innermost (&culprit->main))->total_ns /
         MAX (weights.total_ns, 1);
}
