/* Opens profiles, baselines and other programs' recordings in a panel, for flame-profiler-viewer.
 */

#include "gtk-viewer/panel/flame-panel-files.h"

#include "gtk-viewer/panel/flame-panel-private.h"
#include "gtk-viewer/panel/flame-transfer.h"

GtkWidget *
flame_panel_new_for_files (GtkWidget *offer)
{
  FlamePanel *self = FLAME_PANEL (flame_panel_new ());

  self->is_live = FALSE;
  flame_notice_set_offer (self->notice, offer);
  flame_panel_update (self);
  return GTK_WIDGET (self);
}

static void
on_attached_state_changed (FlamePanel *self)
{
  if (flame_live_has_ended (self->live))
    flame_activity_bar_tell (self->activity_bar,
                             _ ("The program has ended. Export whatever you want to keep."));
}

static void
set_attachment (FlamePanel *self, FlameAttachment *attachment)
{
  g_object_run_dispose (G_OBJECT (self->live));
  g_object_unref (self->live);

  self->live = flame_live_new (GTK_WIDGET (self), self->document, attachment);
  g_signal_connect_swapped (self->live, "state-changed", G_CALLBACK (flame_panel_update), self);
  g_signal_connect_swapped (self->live, "state-changed", G_CALLBACK (on_attached_state_changed),
                            self);
}

gboolean
flame_panel_attach (FlamePanel *self, const FlameProgram *program)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (FlameAttachment) attachment = flame_attachment_new (program, &error);

  flame_activity_bar_complain (self->activity_bar, error);
  if (attachment == NULL)
    return FALSE;

  g_cancellable_cancel (self->openings[FALSE]);
  flame_activity_bar_tell (self->activity_bar, NULL);
  flame_action_set_state (self->view_actions, "pause", g_variant_new_boolean (FALSE));
  set_attachment (self, attachment);
  self->is_live = TRUE;
  flame_document_set_profile (self->document, NULL);
  on_attached_state_changed (self);
  return TRUE;
}

static void
on_loaded (GObject *object, GAsyncResult *result, gpointer user_data)
{
  FLAME_PROFILER_SCOPE ();
  g_autoptr (GTask) task = user_data;
  FlamePanel *self = g_task_get_source_object (task);
  GCancellable *opening = g_task_get_cancellable (G_TASK (result));
  gboolean as_baseline = opening == self->openings[TRUE];
  g_autoptr (GError) error = NULL;
  g_autoptr (FlameProfile) profile = flame_load_finish (result, &error);

  if (self->openings[as_baseline] == opening)
    self->openings[as_baseline] = NULL;

  if (profile != NULL && as_baseline)
    flame_document_set_baseline (self->document, profile);
  else if (profile != NULL)
    {
      flame_panel_set_profile (self, profile);
      set_attachment (self, NULL);
    }

  flame_activity_bar_complain (self->activity_bar, error);
  flame_panel_update (self);
  g_task_return_boolean (task, profile != NULL);
}

void
flame_panel_open_async (FlamePanel *self,
                        GFile *file,
                        gboolean as_baseline,
                        GAsyncReadyCallback callback,
                        gpointer user_data)
{
  g_autoptr (GTask) task = flame_task_new (self, NULL, callback, user_data);
  g_autoptr (GError) error = NULL;
  const char *path = flame_file_get_path (file, &error);
  FlameJob *job;

  g_task_set_task_data (task, g_object_ref (file), g_object_unref);
  if (path == NULL)
    {
      flame_activity_bar_complain (self->activity_bar, error);
      g_task_return_boolean (task, FALSE);
      return;
    }

  /* The file that was asked for last wins, however long the others take. */
  g_cancellable_cancel (self->openings[as_baseline]);
  job = flame_load_async (path, on_loaded, g_steal_pointer (&task));
  self->openings[as_baseline] = job->monitor.cancellable;

  flame_activity_bar_tell (self->activity_bar, NULL);
  flame_activity_bar_add_job (self->activity_bar, job);
  flame_panel_update (self);
}

GFile *
flame_panel_open_finish (GAsyncResult *result)
{
  GTask *task = G_TASK (result);

  return g_task_propagate_boolean (task, NULL) ? g_task_get_task_data (task) : NULL;
}

void
flame_panel_drop_baseline (FlamePanel *self)
{
  flame_document_set_baseline (self->document, NULL);
}
