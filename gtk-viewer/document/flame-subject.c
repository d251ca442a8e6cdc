/* Finds what the user has opened in a profile, and builds its graph. */

#include "gtk-viewer/document/flame-subject.h"

#include "libflame/analysis/flame-figures.h"
#include "libflame/analysis/flame-stall-tree.h"
#include "libflame/base/flame-bisect.h"

static FlameSubject *
subject_new (char *description, const FlamePart *cause)
{
  FlameSubject *self = g_new0 (FlameSubject, 1);

  self->description = description;
  self->cause = cause;
  self->spots = g_array_new (FALSE, FALSE, sizeof (FlameSpot));
  return self;
}

void
flame_subject_free (FlameSubject *self)
{
  g_array_unref (self->spots);
  g_free (self->description);
  g_free (self);
}

static FlameSubject *
find_stall (FlameSpot spot, const FlameLanes *lanes, GArray *culprits)
{
  for (guint i = 0; i < culprits->len; i++)
    {
      const FlameCulprit *culprit = &g_array_index (culprits, FlameCulprit, i);
      FlameSubject *self;

      if (culprit->stall != flame_lane_get_stall (spot.lane, spot.event))
        continue;

      self = subject_new (flame_culprit_describe (lanes->profile, culprit), &culprit->main);
      self->culprit = culprit;
      g_array_append_val (self->spots, spot);
      return self;
    }

  return NULL;
}

static gboolean
occurs_at (const FlameFinding *finding, const FlameLanes *lanes, FlameSpot spot)
{
  for (guint i = 0; i < finding->count; i++)
    if (finding->occurrences[i].range.start_ns == spot.event->start_ns &&
        flame_lanes_find_occurrence (lanes, finding->kind, &finding->occurrences[i]).event ==
            spot.event)
      return TRUE;
  return FALSE;
}

static FlameSubject *
subject_new_for_finding (const FlameFinding *finding, const FlameLanes *lanes)
{
  FlameSubject *self = subject_new (g_strdup (finding->description), &finding->cause);

  self->finding = finding;
  for (guint i = 0; i < finding->count; i++)
    {
      FlameSpot spot = flame_lanes_find_occurrence (lanes, finding->kind, &finding->occurrences[i]);

      /* Only a damaged file has a stall that the timeline lacks. */
      if (spot.event == NULL)
        continue;

      if (i == finding->worst)
        self->worst = self->spots->len;
      g_array_append_val (self->spots, spot);
    }

  return self;
}

FlameSubject *
flame_subject_find (const FlameSubjectId *id,
                    const FlameLanes *lanes,
                    const FlameSummary *summary,
                    GArray *culprits)
{
  FlameSpot spot = flame_lanes_find (lanes, &id->lane, id->start_ns);

  if (id->serial == 0 || spot.event == NULL)
    return NULL;
  if (id->is_one_stall)
    return find_stall (spot, lanes, culprits);

  for (guint i = 0; i < summary->n_findings; i++)
    if (occurs_at (&summary->findings[i], lanes, spot))
      return subject_new_for_finding (&summary->findings[i], lanes);
  return NULL;
}

static gboolean
accept_all (const FlameProcess *process, const FlameThread *thread, gpointer user_data)
{
  return TRUE;
}

static guint
hash_label (gconstpointer label)
{
  return g_str_hash (((const FlameLabel *) label)->name);
}

static gboolean
labels_are_equal (gconstpointer a, gconstpointer b)
{
  const FlameLabel *one = a;
  const FlameLabel *other = b;

  return one->line == other->line && g_str_equal (one->name, other->name) &&
         g_str_equal (one->file, other->file);
}

/* From each label of @own to the number of the label of @profile that it is a copy of. */
static GHashTable *
trace_labels (FlameProfile *own, FlameProfile *profile)
{
  GHashTable *originals = g_hash_table_new (hash_label, labels_are_equal);

  for (guint i = 0; i < own->n_labels; i++)
    g_hash_table_insert (originals, (gpointer) &own->labels[i], NULL);
  for (guint i = 0; i < profile->n_labels; i++)
    if (g_hash_table_contains (originals, &profile->labels[i]))
      g_hash_table_insert (originals, (gpointer) &profile->labels[i], GUINT_TO_POINTER (i));
  return originals;
}

/* A tree of stalls has labels of its own, and does not tell scopes from functions. The views share
 * one selection and one search, so it gets the names that they know. */
static void
rename_nodes (FlameTree *tree, FlameProfile *profile, const FlameThread *thread)
{
  g_autoptr (FlameProfile) own = tree->profile;
  g_autoptr (GHashTable) originals = trace_labels (own, profile);
  g_autofree guint8 *is_scope = g_new0 (guint8, profile->n_labels);

  for (guint i = 1; i < thread->n_paths; i++)
    is_scope[flame_profile_get_path_label (profile, thread, i)->name_id] = TRUE;

  for (FlameNode *node = tree->nodes + 1; node < tree->nodes + tree->n_nodes; node++)
    {
      node->label = GPOINTER_TO_UINT (g_hash_table_lookup (originals, &own->labels[node->label]));
      node->name = profile->labels[node->label].name_id;
      if (is_scope[node->name])
        continue;

      node->name |= FLAME_FUNCTION;
      if (node->parent != 0 && !(tree->nodes[node->parent].name & FLAME_FUNCTION))
        flame_accumulate (&tree->nodes[node->parent].sampled_ns, node->total_ns);
    }

  tree->profile = flame_profile_filter (profile, accept_all, NULL);
  tree->profile->info.flags = own->info.flags;
}

FlameTree *
flame_subject_build_tree (const FlameSubject *self,
                          const FlameLanes *lanes,
                          const FlameSummary *summary)
{
  FlameTree *tree = self->finding != NULL
                        ? flame_finding_build_tree (self->finding, summary)
                        : flame_tree_new_for_stall (lanes->profile, self->culprit);

  rename_nodes (tree, lanes->profile, g_array_index (self->spots, FlameSpot, 0).lane->thread);
  return tree;
}

static guint
count_earlier (const FlameSubject *self, gint64 time_ns)
{
  return FLAME_BISECT (i, 0, self->spots->len,
                       g_array_index (self->spots, FlameSpot, i).event->start_ns >= time_ns);
}

guint
flame_subject_find_spot (const FlameSubject *self, FlameSpot spot)
{
  guint index = spot.event != NULL ? count_earlier (self, spot.event->start_ns) : G_MAXUINT;

  return index < self->spots->len &&
                 g_array_index (self->spots, FlameSpot, index).event == spot.event
             ? index
             : G_MAXUINT;
}

FlameSpot
flame_subject_step (const FlameSubject *self, FlameSpot from, gboolean forward)
{
  guint n_spots = self->spots->len;
  guint index = self->worst;

  if (from.event != NULL)
    index = forward ? count_earlier (self, from.event->start_ns + 1)
                    : count_earlier (self, from.event->start_ns) + n_spots - 1;

  return g_array_index (self->spots, FlameSpot, index % n_spots);
}
