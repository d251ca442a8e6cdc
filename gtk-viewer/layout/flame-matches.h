#pragma once

#include "gtk-viewer/layout/flame-graph-layout.h"
#include "libflame/analysis/flame-stalls.h"

/* What a search finds. Immutable. */
typedef struct
{
  gint64 n_calls;         /* in the tree, so short calls count too */
  gboolean has_functions; /* whose calls are not known */
  gint64 total_ns;        /* a match inside a match counts once */
  gsize n_stalls;         /* and spins and start-ups */
  gsize n_others;         /* marks, spans and the like, which no tree has */

  /*< private >*/
  FlameLanes *lanes;
  guint8 *names;
  FlameSeries **events;
  GHashTable *stalls;
} FlameMatches;

/* @tree is of the profile of @lanes. With @previous, the matches of the same text in an earlier
 * collection of the same recording, only the events that are new are looked at. */
FlameMatches *flame_matches_new (FlameLanes *lanes,
                                 const FlameTree *tree,
                                 const char *text,
                                 const FlameMatches *previous);
void flame_matches_free (FlameMatches *self);

/* Also finds the stalls among @culprits whose sentence or blamed paths have @text. Only those in
 * @range, which may be empty, are counted. Call it before sharing @self. */
void flame_matches_add_stalls (FlameMatches *self,
                               GArray *culprits,
                               const char *text,
                               const FlameRange *range);
gboolean flame_matches_has_stall (const FlameMatches *self, const FlameStall *stall);

/* Whether it has found any of an array of labels. */
gboolean flame_matches_has_path (const FlameMatches *self, const GArray *path);

static inline gboolean
flame_matches_has_name (const FlameMatches *self, guint32 name)
{
  return self->names[name & ~FLAME_FUNCTION];
}

/* The matching events of a lane, or NULL. */
const FlameSeries *flame_matches_get_events (const FlameMatches *self, const FlameLane *lane);

/* The match after or before @from, going round at the end: in the timeline by time, and in a tree
 * row by row. From nowhere, the first or the last. */
FlameSpot flame_matches_step_timeline (const FlameMatches *self, FlameSpot from, gboolean forward);
guint32 flame_matches_step_tree (const FlameMatches *self,
                                 const FlameTree *tree,
                                 guint32 from,
                                 gboolean forward);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FlameMatches, flame_matches_free)
