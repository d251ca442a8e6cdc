#pragma once

#include "gtk-viewer/document/flame-call-tree.h"
#include "gtk-viewer/document/flame-subject.h"
#include "libflame/analysis/flame-stalls.h"
#include "libflame/analysis/flame-table.h"

/* What the user has asked to see. */
typedef struct
{
  FlameProfile *profile;
  FlameProfile *baseline;
  guint recording;  /* the same for all collections of one recording */
  gboolean growing; /* a newer collection will follow soon */
  char *processes;  /* "main", "workers" or a pid; NULL for all */
  char *thread;
  FlameRange range; /* empty for the whole profile */
  FlameSubjectId subject;
  char *search; /* NULL for none */
  gboolean bottom_up;
  FlameShow show;
  gboolean folds_libraries;
  gboolean has_sorting; /* or else by time, or by the change against a baseline */
  FlameSorting sorting;
  gboolean shows_call_tree; /* in the table */
  FlameBranches *branches;
} FlameQuery;

void flame_query_copy (FlameQuery *self, const FlameQuery *other);
void flame_query_clear (FlameQuery *self);

/* NULL if no range is selected. */
static inline const FlameRange *
flame_query_get_range (const FlameQuery *self)
{
  return self->range.end_ns > self->range.start_ns ? &self->range : NULL;
}

#define FLAME_N_HOTTEST 12

/* The answer: all that the views show. Immutable and ref-counted. It is made on another thread, so
 * whatever has to look at every name or path belongs here, and not in a view. */
typedef struct
{
  FlameQuery query;
  FlameProfile *profile; /* with only the chosen threads, and showing what was chosen */
  FlameLanes *lanes;
  FlameSummary *summary;    /* of the range, if there is one */
  FlameSubject *subject;    /* may be NULL */
  FlameTable *table;        /* of the subject or the range, if there is one */
  gboolean has_percentiles; /* and slowest calls; FALSE while a large profile is growing */
  FlameTree *graph;         /* the table's tree, or that tree bottom-up */
  guint32 *node_of_row;     /* for each row of the table, its heaviest node in the graph, or 0 */
  GArray *culprits;         /* FlameCulprit, of the whole profile: stalls, then slow start-ups */
  FlameMatches *matches;    /* NULL with no search */
  FlameTableModel model;
  GPtrArray *hottest;             /* the FLAME_N_HOTTEST rows of the table with most self time */
  GStrv notes;                    /* on the profile */
  gboolean has_only_short_scopes; /* the application has scopes, but none in the timeline */
  gint64 cost_us;                 /* how long it took to make */

  /* NULL with no baseline, and for a range or a subject, which has nothing to be compared with. */
  FlameTable *baseline_table;
  gint64 *baseline_totals_ns; /* for each node of the graph */
} FlameDigest;

/* Shares with @previous, which may be NULL, whatever has not changed. */
FlameDigest *flame_digest_new (const FlameQuery *query, const FlameDigest *previous);
FlameDigest *flame_digest_ref (FlameDigest *self);
void flame_digest_unref (FlameDigest *self);

/* The chosen threads of @profile, or all of them if it has none of those, showing what was chosen.
 */
FlameProfile *flame_query_select (const FlameQuery *self, FlameProfile *profile);

/* The heaviest node of the graph that has @name, or FLAME_NO_NODE. */
guint32 flame_digest_find_node (const FlameDigest *self, guint32 name);

/* The name in the table of the subject's cause, or 0. */
guint32 flame_digest_find_cause (const FlameDigest *self);

/* Whether @spot is a frame, and the range is that frame. */
gboolean flame_digest_is_of_frame (const FlameDigest *self, FlameSpot spot);

/* For a spot in a lane of stalls; otherwise NULL. */
const FlameCulprit *flame_digest_find_culprit (const FlameDigest *self, FlameSpot spot);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FlameDigest, flame_digest_unref)
