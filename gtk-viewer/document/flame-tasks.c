/* Names the panel's timeouts and tasks, so that a recording shows them as "(profiler)". */

#include "gtk-viewer/document/flame-tasks.h"

#include "libflame/model/flame-profile-private.h"

guint
flame_timeout_add (guint interval_ms, GSourceFunc func, gpointer user_data)
{
  guint id = g_timeout_add (interval_ms, func, user_data);

  g_source_set_name_by_id (id, FLAME_NAME_PROFILER);
  return id;
}

GTask *
flame_task_new (gpointer source_object,
                GCancellable *cancellable,
                GAsyncReadyCallback callback,
                gpointer user_data)
{
  GTask *task = g_task_new (source_object, cancellable, callback, user_data);

  g_task_set_name (task, FLAME_NAME_PROFILER);
  return task;
}
