#pragma once

#include "libflame/model/flame-thread.h"

FLAME_SHARED_BEGIN

/* One thread of a FlameBuilder. Labels and stacks must be that builder's; the caller checks them.
 * Whatever returns a gboolean checks everything else, and on FALSE has added nothing. */
typedef struct _FlameThreadBuilder FlameThreadBuilder;

/* To fill in, all but the pid. */
FlameThreadInfo *flame_thread_builder_get_info (FlameThreadBuilder *self);
void flame_thread_builder_set_name (FlameThreadBuilder *self, const char *name);

/* Finds or adds a path; new ones are numbered in order. @parent must exist. */
guint32 flame_thread_builder_add_path (FlameThreadBuilder *self, guint32 parent, guint32 label);

/* Valid until the next path is added. */
const FlamePath *flame_thread_builder_get_paths (FlameThreadBuilder *self, guint *n_paths);

/* Negative members count as 0. */
void
flame_thread_builder_set_tally (FlameThreadBuilder *self, guint32 path, const FlameTally *tally);

/* A scope that is added as unfinished sets that flag of its path by itself. */
void
flame_thread_builder_set_path_flags (FlameThreadBuilder *self, guint32 path, FlamePathFlags flags);

/* Adds to the timeline, and not to the tallies. Within one depth, scopes must come in order. */
gboolean flame_thread_builder_add_scope (FlameThreadBuilder *self, const FlameEvent *scope);

/* The same for an aligned array of scopes of one depth, which is not copied. */
gboolean flame_thread_builder_add_scopes (FlameThreadBuilder *self, GBytes *scopes);

/* Both: adds one call to its path's tally, and the scope to the timeline. */
gboolean flame_thread_builder_add_call (FlameThreadBuilder *self, const FlameEvent *scope);

/* In any order. */
gboolean flame_thread_builder_add_event (FlameThreadBuilder *self,
                                         FlameTrackKind kind,
                                         const FlameEvent *event);

/* Takes a reference; @stall must not change afterwards. */
gboolean flame_thread_builder_add_stall (FlameThreadBuilder *self, FlameStall *stall);
void flame_thread_builder_remove_stall (FlameThreadBuilder *self, FlameStall *stall);
gboolean flame_thread_builder_set_startup (FlameThreadBuilder *self, FlameStall *startup);

/* The first adds to the timeline, in any order, and the second to the totals. */
gboolean flame_thread_builder_add_sample (FlameThreadBuilder *self, const FlameSample *sample);
gboolean flame_thread_builder_add_to_totals (FlameThreadBuilder *self, const FlameSample *sample);

/* Both, for a thread that has no samples yet. Takes the array, and checks nothing. */
void flame_thread_builder_take_samples (FlameThreadBuilder *self, GArray *samples);

/* Takes those from @start_ns to @end_ns, both included, out of the timeline. */
void flame_thread_builder_drop_samples (FlameThreadBuilder *self, gint64 start_ns, gint64 end_ns);

/* A scope or span whose end is not final: it is in the next profile only. */
void flame_thread_builder_add_unfinished_scope (FlameThreadBuilder *self, const FlameEvent *scope);
void flame_thread_builder_add_unfinished_span (FlameThreadBuilder *self, const FlameEvent *span);

/* Forgets the scopes and events that ended at or before @time_ns. */
void flame_thread_builder_drop_until (FlameThreadBuilder *self, gint64 time_ns);

/* The same for spans and counters only, which other threads add to the main one. */
void flame_thread_builder_drop_shared_until (FlameThreadBuilder *self, gint64 time_ns);

/* The finished scopes in the timeline. */
gsize flame_thread_builder_count_scopes (FlameThreadBuilder *self);

FLAME_SHARED_END

/* By time; equal ones keep their order. */
void flame_samples_sort (GArray *samples);

/* For FlameBuilder. */
FlameThreadBuilder *flame_thread_builder_new (gint64 pid, gint64 tid);
void flame_thread_builder_free (FlameThreadBuilder *self);
FlameThread *flame_thread_builder_build (FlameThreadBuilder *self);
