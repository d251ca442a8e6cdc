#include "gtk-viewer/panel/flame-panel-files.h"

#include "gtk-viewer/panel/flame-panel-private.h"
#include "gtk-viewer/panel/flame-transfer.h"

typedef struct
{
  GFile *file;
  FlameJob *job;
  gboolean as_baseline;
} Opening;

static void
opening_free (gpointer data)
{
  Opening *opening = data;

  g_object_unref (opening->file);
  g_free (opening);
}

GtkWidget *
flame_panel_new_for_files (void)
{
  FlamePanel *self = FLAME_PANEL (flame_panel_new ());

  self->is_live = FALSE;
  flame_panel_update (self);
  return GTK_WIDGET (self);
}

static void
on_loaded (GObject *object, GAsyncResult *result, gpointer user_data)
{
  FLAME_PROFILER_SCOPE ();
  g_autoptr (GTask) task = user_data;
  FlamePanel *self = g_task_get_source_object (task);
  Opening *opening = g_task_get_task_data (task);
  g_autoptr (GError) error = NULL;
  g_autoptr (FlameProfile) profile = flame_load_finish (result, &error);

  if (self->openings[opening->as_baseline] == opening->job)
    self->openings[opening->as_baseline] = NULL;

  if (profile != NULL && opening->as_baseline)
    flame_document_set_baseline (self->document, profile);
  else if (profile != NULL)
    flame_panel_set_profile (self, profile);

  flame_panel_show_error (self, error);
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
  g_autoptr (FlameJob) job = NULL;
  const char *path = flame_file_get_path (file, &error);
  Opening *opening = g_new0 (Opening, 1);

  *opening = (Opening){ g_object_ref (file), NULL, as_baseline };
  g_task_set_task_data (task, opening, opening_free);
  if (path == NULL)
    {
      flame_panel_show_error (self, error);
      g_task_return_boolean (task, FALSE);
      return;
    }

  /* The file that was asked for last wins, however long the others take. */
  if (self->openings[as_baseline] != NULL)
    g_cancellable_cancel (self->openings[as_baseline]->monitor.cancellable);

  self->openings[as_baseline] = opening->job = job = flame_job_new_for_file (FALSE, path);
  flame_activity_bar_tell (self->activity_bar, NULL);
  flame_activity_bar_add_job (self->activity_bar, job);
  flame_load_async (path, job, on_loaded, g_steal_pointer (&task));
  flame_panel_update (self);
}

GFile *
flame_panel_open_finish (GAsyncResult *result)
{
  Opening *opening = g_task_get_task_data (G_TASK (result));

  return g_task_propagate_boolean (G_TASK (result), NULL) ? opening->file : NULL;
}

void
flame_panel_drop_baseline (FlamePanel *self)
{
  flame_document_set_baseline (self->document, NULL);
}

void
flame_panel_show_error (FlamePanel *self, const GError *error)
{
  flame_activity_bar_complain (self->activity_bar, error);
}
