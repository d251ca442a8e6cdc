/* Holds one panel's query and selection, and gets a new digest whenever the query changes. */

#include "gtk-viewer/document/flame-document.h"

#include <glib/gi18n-lib.h>

#include "gtk-viewer/document/flame-job.h"
#include "gtk-viewer/document/flame-tasks.h"

/* What is selected, as names and times: these stay valid in later collections, unlike pointers. */
typedef struct
{
  guint32 name;
  GArray *path; /* may be NULL */
  gboolean path_is_bottom_up;
  gboolean has_spot;
  FlameLaneId lane;
  gint64 start_ns;
} Selection;

struct _FlameDocument
{
  GObject parent_instance;

  FlameQuery query;
  FlameDigest *digest;
  guint n_recordings;
  guint n_subjects;
  gboolean active;
  gboolean stale;      /* the query has changed since the last job began */
  gboolean is_awaited; /* the user made that change, and is waiting for the answer */
  FlameJob *job;

  Selection selection;
  FlameSpot spot; /* the selection in the digest */
  guint32 node;
  guint32 name_to_reveal; /* waits for a digest that knows the slowest calls */
};

typedef struct
{
  FlameQuery query;
  FlameDigest *previous;
} Question;

enum
{
  CHANGED,
  JOB_STARTED,
  SELECTION_CHANGED,
  REVEAL,
  N_SIGNALS,
};

static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE (FlameDocument, flame_document, G_TYPE_OBJECT)

static void answer_if_stale (FlameDocument *self);

static void
clear_selection (FlameDocument *self)
{
  g_clear_pointer (&self->selection.path, g_array_unref);
  self->selection = (Selection){ 0 };
  self->name_to_reveal = 0;
}

static void
locate_selection (FlameDocument *self)
{
  const Selection *selection = &self->selection;

  self->spot = (FlameSpot){ NULL };
  self->node = FLAME_NO_NODE;
  if (self->digest == NULL)
    return;

  if (selection->has_spot)
    self->spot = flame_lanes_find (self->digest->lanes, &selection->lane, selection->start_ns);
  if (selection->path != NULL && selection->path_is_bottom_up == self->digest->query.bottom_up)
    self->node = flame_tree_find_path (self->digest->graph, selection->path);
  if (self->node == FLAME_NO_NODE && selection->name != 0)
    self->node = flame_digest_find_node (self->digest, selection->name);
}

static void
unref_in_thread (GTask *task, gpointer object, gpointer digest, GCancellable *cancellable)
{
  flame_digest_unref (digest);
  g_task_return_boolean (task, TRUE);
}

/* Freeing a large digest and its profile takes too long for the main thread. */
static void
discard_digest (FlameDigest *digest)
{
  g_autoptr (GTask) task = flame_task_new (NULL, NULL, NULL, NULL);

  g_task_set_task_data (task, digest, NULL);
  g_task_run_in_thread (task, unref_in_thread);
}

/* Takes @digest. */
static void
set_digest (FlameDocument *self, FlameDigest *digest)
{
  FlameDigest *previous = self->digest;

  if (digest == NULL || previous == NULL || digest->query.recording != previous->query.recording)
    clear_selection (self);

  /* A finding opens with its cause selected. */
  if (previous != NULL && digest != NULL && !flame_document_has_selection (self) &&
      digest->query.subject.serial != previous->query.subject.serial)
    self->selection.name = flame_digest_find_cause (digest);

  self->digest = digest;
  locate_selection (self);
  g_signal_emit (self, signals[CHANGED], 0);
  g_clear_pointer (&previous, discard_digest);

  if (self->name_to_reveal != 0 && digest != NULL && digest->has_percentiles)
    flame_document_reveal_slowest (self, self->name_to_reveal);
}

static void
question_free (gpointer data)
{
  Question *question = data;

  flame_query_clear (&question->query);
  g_free (question);
}

static void
answer_in_thread (GTask *task, gpointer object, gpointer data, GCancellable *cancellable)
{
  FLAME_PROFILER_SCOPE ();
  Question *question = data;
  FlameDigest *digest = flame_digest_new (&question->query, question->previous);

  g_clear_pointer (&question->previous, flame_digest_unref);
  g_task_return_pointer (task, digest, (GDestroyNotify) flame_digest_unref);
}

static void
go_back_to_digest (FlameDocument *self)
{
  flame_query_clear (&self->query);
  if (self->digest != NULL)
    flame_query_copy (&self->query, &self->digest->query);

  self->stale = self->is_awaited = FALSE;
  self->name_to_reveal = 0;
  g_signal_emit (self, signals[CHANGED], 0);
}

static void
on_answered (GObject *object, GAsyncResult *result, gpointer user_data)
{
  FLAME_PROFILER_SCOPE ();
  FlameDocument *self = FLAME_DOCUMENT (object);
  g_autoptr (FlameDigest) digest = g_task_propagate_pointer (G_TASK (result), NULL);

  self->job->finished = TRUE;
  g_clear_pointer (&self->job, flame_job_unref);

  if (digest == NULL)
    go_back_to_digest (self);
  else if (digest->query.recording == self->query.recording)
    set_digest (self, g_steal_pointer (&digest));

  answer_if_stale (self);
}

static void
answer_if_stale (FlameDocument *self)
{
  g_autoptr (GTask) task = NULL;
  Question *question;

  if (!self->stale || !self->active || self->job != NULL || self->query.profile == NULL)
    return;

  question = g_new0 (Question, 1);
  flame_query_copy (&question->query, &self->query);
  question->previous = self->digest != NULL ? flame_digest_ref (self->digest) : NULL;

  self->job = flame_job_new (g_strdup (_ ("Analyzing")));
  task = flame_task_new (self, self->job->monitor.cancellable, on_answered, NULL);
  g_task_set_task_data (task, question, question_free);
  g_task_set_return_on_cancel (task, TRUE);
  g_task_run_in_thread (task, answer_in_thread);

  if (self->is_awaited)
    g_signal_emit (self, signals[JOB_STARTED], 0, self->job);
  self->stale = self->is_awaited = FALSE;
}

static void
ask (FlameDocument *self, gboolean is_awaited)
{
  self->stale = TRUE;
  self->is_awaited |= is_awaited;
  answer_if_stale (self);
}

static void
flame_document_finalize (GObject *object)
{
  FlameDocument *self = FLAME_DOCUMENT (object);

  clear_selection (self);
  flame_query_clear (&self->query);
  g_clear_pointer (&self->digest, discard_digest);

  G_OBJECT_CLASS (flame_document_parent_class)->finalize (object);
}

static void
flame_document_class_init (FlameDocumentClass *klass)
{
  static const char *const names[] = { "changed", "job-started", "selection-changed", "reveal" };

  G_OBJECT_CLASS (klass)->finalize = flame_document_finalize;

  for (guint i = 0; i < N_SIGNALS; i++)
    signals[i] = g_signal_new (names[i], G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL,
                               NULL, NULL, G_TYPE_NONE, i == JOB_STARTED ? 1 : 0, G_TYPE_POINTER);
}

static void
flame_document_init (FlameDocument *self)
{
  self->node = FLAME_NO_NODE;
}

FlameDocument *
flame_document_new (void)
{
  return g_object_new (FLAME_TYPE_DOCUMENT, NULL);
}

void
flame_document_set_active (FlameDocument *self, gboolean active)
{
  self->active = active;
  answer_if_stale (self);
}

gboolean
flame_document_is_busy (FlameDocument *self)
{
  return self->query.profile != NULL && (self->stale || self->job != NULL);
}

const FlameQuery *
flame_document_get_query (FlameDocument *self)
{
  return &self->query;
}

FlameDigest *
flame_document_get_digest (FlameDocument *self)
{
  return self->digest;
}

static void
begin_recording (FlameDocument *self)
{
  self->query.recording = ++self->n_recordings;
  self->query.range = (FlameRange){ 0 };
  self->query.subject = (FlameSubjectId){ 0 };
  g_clear_pointer (&self->query.processes, g_free);
  g_clear_pointer (&self->query.thread, g_free);
  g_clear_pointer (&self->query.branches, g_hash_table_unref);
}

void
flame_document_set_profile (FlameDocument *self, FlameProfile *profile)
{
  begin_recording (self);
  g_set_object (&self->query.profile, profile);
  self->query.growing = FALSE;
  ask (self, TRUE);
  set_digest (self, NULL);
}

static gboolean
continues (FlameProfile *profile, FlameProfile *earlier)
{
  return earlier != NULL && profile->info.started_at_us == earlier->info.started_at_us &&
         profile->n_labels >= earlier->n_labels;
}

void
flame_document_add_collection (FlameDocument *self, FlameProfile *profile, gboolean growing)
{
  if (!continues (profile, self->query.profile))
    begin_recording (self);

  g_set_object (&self->query.profile, profile);
  self->query.growing = growing;
  ask (self, !growing);
}

void
flame_document_stop_growing (FlameDocument *self)
{
  if (!self->query.growing)
    return;

  self->query.growing = FALSE;
  ask (self, TRUE);
}

void
flame_document_set_baseline (FlameDocument *self, FlameProfile *baseline)
{
  if (!g_set_object (&self->query.baseline, baseline))
    return;

  self->query.has_sorting = FALSE;
  ask (self, TRUE);
}

static gboolean
set_text (char **member, const char *text)
{
  g_autofree char *previous = *member;

  *member = text != NULL && *text != '\0' ? g_strdup (text) : NULL;
  return g_strcmp0 (previous, *member) != 0;
}

void
flame_document_set_threads (FlameDocument *self, const char *processes, const char *thread)
{
  gboolean processes_changed = set_text (&self->query.processes, processes);

  if (!set_text (&self->query.thread, thread) && !processes_changed)
    return;

  self->query.subject = (FlameSubjectId){ 0 };
  ask (self, TRUE);
}

void
flame_document_set_range (FlameDocument *self, const FlameRange *range)
{
  if (range == NULL && flame_query_get_range (&self->query) == NULL)
    return;

  self->query.range = range != NULL ? *range : (FlameRange){ 0 };
  self->query.subject = (FlameSubjectId){ 0 };
  ask (self, TRUE);
}

void
flame_document_set_search (FlameDocument *self, const char *text)
{
  g_autofree char *stripped = g_strstrip (g_strdup (text != NULL ? text : ""));

  if (!set_text (&self->query.search, stripped))
    return;

  /* A branch that was closed would hide its matches. */
  if (self->query.search != NULL)
    g_clear_pointer (&self->query.branches, g_hash_table_unref);
  ask (self, TRUE);
}

void
flame_document_set_bottom_up (FlameDocument *self, gboolean bottom_up)
{
  if (self->query.bottom_up == bottom_up)
    return;

  self->query.bottom_up = bottom_up;
  g_clear_pointer (&self->query.branches, g_hash_table_unref);
  ask (self, TRUE);
}

void
flame_document_set_sorting (FlameDocument *self, FlameSorting sorting)
{
  self->query.has_sorting = TRUE;
  self->query.sorting = sorting;
  ask (self, TRUE);
}

void
flame_document_set_call_tree (FlameDocument *self, gboolean shows_call_tree)
{
  if (self->query.shows_call_tree == shows_call_tree)
    return;

  self->query.shows_call_tree = shows_call_tree;
  self->query.has_sorting = FALSE;
  ask (self, TRUE);
}

void
flame_document_set_branch (FlameDocument *self, guint32 node, gboolean is_open)
{
  g_autoptr (GHashTable) previous = self->query.branches;

  self->query.branches = flame_branches_with (previous, self->digest->graph, node, is_open);
  ask (self, TRUE);
}

void
flame_document_set_show (FlameDocument *self, FlameShow show, gboolean folds_libraries)
{
  if (self->query.show == show && self->query.folds_libraries == folds_libraries)
    return;

  self->query.show = show;
  self->query.folds_libraries = folds_libraries;
  ask (self, TRUE);
}

static void
set_selection (FlameDocument *self, Selection selection)
{
  clear_selection (self);
  self->selection = selection;
  locate_selection (self);
  g_signal_emit (self, signals[SELECTION_CHANGED], 0);
}

void
flame_document_select_name (FlameDocument *self, guint32 name)
{
  set_selection (self, (Selection){ name });
}

void
flame_document_select_node (FlameDocument *self, guint32 node)
{
  Selection selection = { 0 };

  if (node != FLAME_NO_NODE)
    {
      selection.name = flame_tree_get_name (self->digest->graph, node);
      selection.path = flame_tree_get_path (self->digest->graph, node);
      selection.path_is_bottom_up = self->digest->query.bottom_up;
    }

  set_selection (self, selection);
}

static GArray *
get_scope_path (FlameProfile *profile, const FlameThread *thread, guint32 path)
{
  GArray *names = g_array_new (FALSE, FALSE, sizeof (guint32));

  g_array_set_size (names, thread->paths[path].depth);
  for (; path != FLAME_ROOT_PATH; path = thread->paths[path].parent)
    g_array_index (names, guint32, thread->paths[path].depth - 1) =
        flame_profile_get_path_label (profile, thread, path)->name_id;

  return names;
}

void
flame_document_select_spot (FlameDocument *self, FlameSpot spot)
{
  Selection selection = { 0 };

  if (spot.event != NULL)
    {
      FlameProfile *profile = self->digest->profile;

      selection.name = flame_lanes_get_name (self->digest->lanes, spot.lane, spot.event);
      selection.has_spot = TRUE;
      selection.lane = spot.lane->id;
      selection.start_ns = spot.event->start_ns;
      if (spot.lane->id.kind == FLAME_LANE_SCOPES)
        selection.path = get_scope_path (profile, spot.lane->thread, spot.event->id);
    }

  set_selection (self, selection);
}

gboolean
flame_document_has_selection (FlameDocument *self)
{
  return self->selection.name != 0 || self->spot.event != NULL;
}

gboolean
flame_document_selection_is_node (FlameDocument *self)
{
  return self->selection.path != NULL && !self->selection.has_spot;
}

guint32
flame_document_get_name (FlameDocument *self)
{
  return self->selection.name;
}

guint32
flame_document_get_node (FlameDocument *self)
{
  return self->node;
}

FlameSpot
flame_document_get_spot (FlameDocument *self)
{
  return self->spot;
}

void
flame_document_reveal_spot (FlameDocument *self, FlameSpot spot)
{
  flame_document_select_spot (self, spot);
  g_signal_emit (self, signals[REVEAL], 0);
}

void
flame_document_reveal_slowest (FlameDocument *self, guint32 name)
{
  const FlameRow *row = flame_table_find_label (self->digest->table, name);

  if (row != NULL && row->slowest != NULL)
    {
      flame_document_reveal_spot (
          self, flame_lanes_find_scope (self->digest->lanes, row->slowest_thread, row->slowest));
      return;
    }

  flame_document_select_name (self, name);
  if (self->digest->has_percentiles || name & FLAME_FUNCTION)
    g_signal_emit (self, signals[REVEAL], 0);
  else
    {
      self->name_to_reveal = name;
      flame_document_stop_growing (self);
    }
}

static void
open_subject (FlameDocument *self, FlameSpot spot, gboolean is_one_stall)
{
  if (spot.event == NULL)
    return;

  self->query.subject =
      (FlameSubjectId){ ++self->n_subjects, is_one_stall, spot.lane->id, spot.event->start_ns };
  ask (self, TRUE);

  /* With no spot, it is the graph that shows. */
  flame_document_reveal_spot (self, is_one_stall ? spot : (FlameSpot){ NULL });
}

/* Known by its last occurrence, which a full buffer drops last. */
void
flame_document_open_finding (FlameDocument *self, const FlameFinding *finding)
{
  open_subject (self,
                flame_lanes_find_occurrence (self->digest->lanes, finding->kind,
                                             &finding->occurrences[finding->count - 1]),
                FALSE);
}

void
flame_document_open_stall (FlameDocument *self, const FlameCulprit *culprit)
{
  open_subject (self, flame_lanes_find_stall (self->digest->lanes, culprit->thread, culprit->stall),
                TRUE);
}

void
flame_document_close_subject (FlameDocument *self)
{
  if (self->query.subject.serial == 0)
    return;

  self->query.subject = (FlameSubjectId){ 0 };
  ask (self, TRUE);
}
