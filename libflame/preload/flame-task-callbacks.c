/* A scope for a task's callback. Its data stays as it is: g_async_result_get_user_data() shows it.
 */

#include <errno.h>

#include "libflame/preload/flame-auto-sites.h"
#include "libflame/preload/flame-features.h"

static GQuark callback_quark;

static void
on_task_ready (GObject *source_object, GAsyncResult *task, gpointer user_data)
{
  GAsyncReadyCallback callback = g_object_get_qdata ((GObject *) task, callback_quark);
  FlameToken token =
      flame_auto_site_begin_function (FLAME_SITE_SCOPE, callback, __builtin_dwarf_cfa ());

  callback (source_object, task, user_data);
  flame_macro_end (&token);
}

static GTask *
hook_task_new (gpointer source_object,
               GCancellable *cancellable,
               GAsyncReadyCallback callback,
               gpointer callback_data)
{
  GTask *task;
  int saved_errno;

  if (callback == NULL)
    return flame_real.g_task_new (source_object, cancellable, NULL, callback_data);

  task = flame_real.g_task_new (source_object, cancellable, on_task_ready, callback_data);
  saved_errno = errno;
  g_object_set_qdata ((GObject *) task, callback_quark, callback);
  errno = saved_errno;
  return task;
}

void
flame_tasks_install (FlameCalls *calls)
{
  callback_quark = g_quark_from_static_string ("flame-task-callback");

  calls->g_task_new = hook_task_new;
}
