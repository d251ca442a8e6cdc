/* Works out all that the views show for one query. This runs on a worker thread. */

#include "gtk-viewer/document/flame-digest.h"

#include "libflame/analysis/flame-diff.h"
#include "libflame/analysis/flame-notes.h"
#include "libflame/analysis/flame-select.h"
#include "libflame/base/flame-rc-box.h"
#include "libflame/model/flame-profile-private.h"

/* Percentiles read the whole timeline. Up to here that is cheap enough for every live update. */
#define MAX_SCOPES_WHILE_GROWING 5000

void
flame_query_copy (FlameQuery *self, const FlameQuery *other)
{
  *self = *other;
  self->profile = other->profile != NULL ? g_object_ref (other->profile) : NULL;
  self->baseline = other->baseline != NULL ? g_object_ref (other->baseline) : NULL;
  self->processes = g_strdup (other->processes);
  self->thread = g_strdup (other->thread);
  self->search = g_strdup (other->search);
  self->branches = other->branches != NULL ? g_hash_table_ref (other->branches) : NULL;
}

void
flame_query_clear (FlameQuery *self)
{
  g_clear_object (&self->profile);
  g_clear_object (&self->baseline);
  g_free (self->processes);
  g_free (self->thread);
  g_free (self->search);
  g_clear_pointer (&self->branches, g_hash_table_unref);
  *self = (FlameQuery){ NULL };
}

FlameProfile *
flame_query_select (const FlameQuery *self, FlameProfile *profile)
{
  g_autoptr (FlameProfile) chosen = NULL;

  if (self->processes != NULL || self->thread != NULL)
    chosen = flame_profile_select (profile, self->processes, self->thread, NULL);

  return flame_profile_show (chosen != NULL ? chosen : profile, self->show, self->folds_libraries);
}

static gboolean
has_same_threads (const FlameQuery *a, const FlameQuery *b)
{
  return a->recording == b->recording && g_strcmp0 (a->processes, b->processes) == 0 &&
         g_strcmp0 (a->thread, b->thread) == 0;
}

static GArray *
list_culprits (FlameProfile *profile)
{
  GArray *culprits = flame_stalls_list (profile);
  g_autoptr (GArray) startups = flame_startups_list (profile);

  for (guint i = startups->len; i-- > 0;)
    if (!flame_startup_is_slow (profile, g_array_index (startups, FlameCulprit, i).thread))
      g_array_remove_index (startups, i);

  g_array_set_clear_func (startups, NULL);
  return g_array_append_vals (culprits, startups->data, startups->len);
}

static void
add_timeline (FlameDigest *self, const FlameDigest *previous)
{
  FlameQuery query = self->query;

  if (query.baseline != NULL)
    query.show = flame_diff_choose_show (query.baseline, query.profile, query.show);

  if (previous != NULL && previous->query.profile == self->query.profile &&
      previous->profile->show == query.show &&
      previous->profile->folds_libraries == query.folds_libraries &&
      previous->query.growing == self->query.growing)
    {
      self->profile = g_object_ref (previous->profile);
      self->lanes = flame_lanes_ref (previous->lanes);
      self->culprits = g_array_ref (previous->culprits);
      return;
    }

  self->profile = flame_query_select (&query, query.profile);
  self->lanes = flame_lanes_new (self->profile);
  self->culprits = list_culprits (self->profile);
  if (!self->query.growing)
    flame_lanes_add_peaks (self->lanes);
}

static gboolean
has_same_range (FlameDigest *self, const FlameDigest *previous)
{
  return previous != NULL && previous->lanes == self->lanes &&
         flame_ranges_are_equal (previous->query.range, self->query.range);
}

static void
add_summary (FlameDigest *self, const FlameDigest *previous)
{
  if (has_same_range (self, previous))
    self->summary = flame_summary_ref (previous->summary);
  else
    {
      g_autoptr (FlameProfile) narrowed = flame_profile_narrow (self->profile, self->query.range);

      self->summary = flame_summary_new (narrowed);
    }

  self->subject =
      flame_subject_find (&self->query.subject, self->lanes, self->summary, self->culprits);
}

static void
add_table (FlameDigest *self, const FlameDigest *previous)
{
  const FlameRange *range = flame_query_get_range (&self->query);

  self->has_percentiles = !self->query.growing || range != NULL || self->subject != NULL ||
                          self->lanes->n_scopes <= MAX_SCOPES_WHILE_GROWING;

  if (has_same_range (self, previous) && previous->has_percentiles == self->has_percentiles &&
      previous->query.subject.serial == self->query.subject.serial)
    self->table = flame_table_ref (previous->table);
  else if (self->has_percentiles && self->subject == NULL)
    self->table = flame_table_new (self->profile, range);
  else
    {
      g_autoptr (FlameTree) tree =
          self->subject != NULL
              ? flame_subject_build_tree (self->subject, self->lanes, self->summary)
              : flame_tree_new (self->profile, NULL);

      self->table = flame_table_new_for_tree (tree);
    }
}

static void
add_graph (FlameDigest *self, const FlameDigest *previous)
{
  if (!self->query.bottom_up)
    self->graph = flame_tree_ref (self->table->tree);
  else if (previous != NULL && previous->table == self->table && previous->query.bottom_up)
    self->graph = flame_tree_ref (previous->graph);
  else
    self->graph = flame_tree_invert (self->table->tree);
}

static void
add_heaviest_nodes (FlameDigest *self)
{
  const FlameNode *nodes = self->graph->nodes;

  self->node_of_row = g_new0 (guint32, self->table->n_rows);
  for (guint32 i = 1; i < self->graph->n_nodes; i++)
    {
      guint32 *best = &self->node_of_row[flame_table_find_label (self->table, nodes[i].name) -
                                         self->table->rows];

      if (*best == 0 || nodes[i].total_ns > nodes[*best].total_ns)
        *best = i;
    }
}

static void
add_matches (FlameDigest *self, const FlameDigest *previous)
{
  gboolean same_text =
      previous != NULL && g_strcmp0 (previous->query.search, self->query.search) == 0;

  if (self->query.search == NULL)
    return;

  self->matches = flame_matches_new (self->lanes, self->table->tree, self->query.search,
                                     same_text ? previous->matches : NULL);
  flame_matches_add_stalls (self->matches, self->culprits, self->query.search, &self->query.range);
}

static gboolean
reject (const FlameProcess *process, const FlameThread *thread, gpointer user_data)
{
  return FALSE;
}

/* The baseline is another run with other pids and tids, so threads are matched by name. */
static FlameProfile *
select_baseline (FlameDigest *self)
{
  const FlameThread *thread = self->profile->n_threads == 1 ? self->profile->threads[0] : NULL;
  const char *processes = self->query.processes;
  const char *name = NULL;
  FlameProfile *chosen;

  if (self->query.thread != NULL && thread != NULL)
    {
      name = thread->info.is_main ? "main" : thread->name;
      processes = self->profile->processes[0].is_main ? "main" : "workers";
    }
  else if (processes != NULL && !g_str_equal (processes, "main"))
    processes = "workers";

  chosen = flame_profile_select (self->query.baseline, processes, name, NULL);
  return chosen != NULL ? chosen : flame_profile_filter (self->query.baseline, reject, NULL);
}

static void
add_baseline (FlameDigest *self)
{
  g_autoptr (FlameProfile) chosen = select_baseline (self);
  g_autoptr (FlameProfile) baseline =
      flame_profile_show (chosen, self->profile->show, self->profile->folds_libraries);
  g_autoptr (FlameTree) tree = flame_tree_new (baseline, NULL);
  g_autoptr (FlameTree) graph =
      self->query.bottom_up ? flame_tree_invert (tree) : flame_tree_ref (tree);

  self->baseline_table = flame_table_new_for_tree (tree);
  self->baseline_totals_ns = flame_diff_trees (graph, self->graph);
}

static void
add_model (FlameDigest *self)
{
  FlameTableModel *model = &self->model;
  guint time_column = self->query.shows_call_tree ? FLAME_COLUMN_TOTAL : FLAME_COLUMN_SELF;

  *model = (FlameTableModel){
    .table = self->table,
    .baseline = self->baseline_table,
    .sorting = self->query.sorting,
    .tree = self->query.shows_call_tree ? self->graph : NULL,
    .baseline_totals_ns = self->baseline_totals_ns,
    .is_bottom_up = self->query.bottom_up,
  };
  if (!self->query.has_sorting || !flame_table_model_has_column (model, model->sorting.column))
    model->sorting = (FlameSorting){ model->baseline != NULL ? FLAME_COLUMN_CHANGE : time_column };

  if (model->tree != NULL)
    flame_table_model_fill_tree (model, self->matches, self->query.branches);
  else
    flame_table_model_fill (model, self->matches, self->query.search);
}

static void
add_hottest (FlameDigest *self)
{
  GPtrArray *hottest = self->hottest = g_ptr_array_new ();

  for (FlameRow *row = self->table->rows; row < self->table->rows + self->table->n_rows; row++)
    {
      guint index = hottest->len;

      while (index > 0 && ((FlameRow *) hottest->pdata[index - 1])->self_ns < row->self_ns)
        index--;

      g_ptr_array_insert (hottest, index, row);
      g_ptr_array_set_size (hottest, MIN (hottest->len, FLAME_N_HOTTEST));
    }
}

static gboolean
has_only_short_scopes (const FlameTable *table)
{
  gboolean has_scopes = FALSE;

  for (guint i = 0; i < table->n_rows; i++)
    if (!(table->rows[i].name & FLAME_FUNCTION) &&
        !g_str_equal (table->rows[i].label->name, FLAME_NAME_PROFILER))
      {
        if (table->rows[i].n_kept > 0)
          return FALSE;
        has_scopes = TRUE;
      }

  return has_scopes;
}

FlameDigest *
flame_digest_new (const FlameQuery *query, const FlameDigest *previous)
{
  FlameDigest *self = g_atomic_rc_box_new0 (FlameDigest);
  gint64 start_us = g_get_monotonic_time ();

  if (previous != NULL && !has_same_threads (query, &previous->query))
    previous = NULL;

  flame_query_copy (&self->query, query);
  add_timeline (self, previous);
  add_summary (self, previous);
  add_table (self, previous);
  add_graph (self, previous);
  add_heaviest_nodes (self);
  add_matches (self, previous);
  if (query->baseline != NULL && flame_query_get_range (query) == NULL && self->subject == NULL)
    add_baseline (self);

  add_model (self);
  add_hottest (self);
  self->notes = flame_profile_get_notes (self->profile);
  self->has_only_short_scopes = self->subject == NULL && has_only_short_scopes (self->table);
  self->cost_us = g_get_monotonic_time () - start_us;
  return self;
}

static void
flame_digest_clear (FlameDigest *self)
{
  g_strfreev (self->notes);
  g_ptr_array_unref (self->hottest);
  g_array_unref (self->model.lines);
  g_clear_pointer (&self->matches, flame_matches_free);
  g_clear_pointer (&self->baseline_table, flame_table_unref);
  g_free (self->baseline_totals_ns);
  g_free (self->node_of_row);
  g_clear_pointer (&self->subject, flame_subject_free);
  flame_summary_unref (self->summary);
  g_array_unref (self->culprits);
  flame_tree_unref (self->graph);
  flame_table_unref (self->table);
  flame_lanes_unref (self->lanes);
  g_object_unref (self->profile);
  flame_query_clear (&self->query);
}

FLAME_DEFINE_RC_BOX (FlameDigest, flame_digest);

guint32
flame_digest_find_node (const FlameDigest *self, guint32 name)
{
  const FlameRow *row = flame_table_find_label (self->table, name);
  guint32 node = row != NULL ? self->node_of_row[row - self->table->rows] : 0;

  return node != 0 ? node : FLAME_NO_NODE;
}

guint32
flame_digest_find_cause (const FlameDigest *self)
{
  guint32 label = self->subject != NULL ? flame_part_get_innermost (self->subject->cause) : 0;
  const FlameRow *row = flame_table_find_label (self->table, label)
                            ?: flame_table_find_label (self->table, label | FLAME_FUNCTION);

  return row != NULL ? row->name : 0;
}

gboolean
flame_digest_is_of_frame (const FlameDigest *self, FlameSpot spot)
{
  const FlameFrameTime *time = flame_lanes_get_frame (self->lanes, spot);

  return time != NULL && flame_ranges_are_equal (time->range, self->query.range);
}

const FlameCulprit *
flame_digest_find_culprit (const FlameDigest *self, FlameSpot spot)
{
  if (spot.event == NULL || spot.lane->id.kind != FLAME_LANE_STALLS)
    return NULL;

  for (guint i = 0; i < self->culprits->len; i++)
    {
      const FlameCulprit *culprit = &g_array_index (self->culprits, FlameCulprit, i);

      if (culprit->stall == flame_lane_get_stall (spot.lane, spot.event))
        return culprit;
    }

  return NULL;
}
