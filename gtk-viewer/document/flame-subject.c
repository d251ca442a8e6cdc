/* Finds what the user has opened in a profile, and builds its graph. */

#include "gtk-viewer/document/flame-subject.h"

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

FlameTree *
flame_subject_build_tree (const FlameSubject *self,
                          const FlameLanes *lanes,
                          const FlameSummary *summary)
{
  return self->finding != NULL ? flame_finding_build_tree (self->finding, summary)
                               : flame_tree_new_for_stall (lanes->profile, self->culprit);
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
