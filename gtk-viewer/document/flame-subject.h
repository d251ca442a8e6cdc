#pragma once

#include "gtk-viewer/layout/flame-lanes.h"

/* The subject is the finding, or the one stall, that the user has opened. The graph and the table
 * then hold only its time. */

/* What finds it again in a later collection: one of its occurrences. */
typedef struct
{
  guint serial; /* counts the subjects that were opened; 0 for none */
  gboolean is_one_stall;
  FlameLaneId lane;
  gint64 start_ns;
} FlameSubjectId;

/* It points into the summary and the culprits that it was found in. */
typedef struct
{
  const FlameFinding *finding; /* one of these two is NULL */
  const FlameCulprit *culprit;
  char *description;
  GArray *spots; /* FlameSpot: its occurrences in the timeline, by time */
  guint worst;
  const FlamePart *cause;
} FlameSubject;

/* NULL if it is no longer there. */
FlameSubject *flame_subject_find (const FlameSubjectId *id,
                                  const FlameLanes *lanes,
                                  const FlameSummary *summary,
                                  GArray *culprits);
void flame_subject_free (FlameSubject *self);

/* Where the time of all its occurrences went, with the names of the profile of @lanes. It has no
 * counts of calls, and its profile says so. */
FlameTree *flame_subject_build_tree (const FlameSubject *self,
                                     const FlameLanes *lanes,
                                     const FlameSummary *summary);

/* The index of the occurrence at @spot, or G_MAXUINT. */
guint flame_subject_find_spot (const FlameSubject *self, FlameSpot spot);

/* The occurrence after or before @from, going round at the end. From nowhere, the worst. */
FlameSpot flame_subject_step (const FlameSubject *self, FlameSpot from, gboolean forward);
