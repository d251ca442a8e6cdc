/* Loads and exports profiles on a worker thread, and offers the formats to export to. */

#include "gtk-viewer/panel/flame-transfer.h"

#include <unistd.h>

#include "gtk-viewer/canvas/flame-compat.h"
#include "gtk-viewer/canvas/flame-widgets.h"
#include "gtk-viewer/document/flame-tasks.h"
#include "libflame/flame-error.h"

/* An answer in the export dialog that is no format's id. */
#define BY_NAME "by-name"

typedef struct
{
  char *path;
  FlameJob *job;
  const FlameFormat *fallback;
  FlameQuery query;

  /* An export's. Once it is listed, these are under the lock. */
  FlameLive *awaited; /* whose collection it is waiting for; that keeps it alive */
  gboolean is_done;
  GError *error;
} Transfer;

/* The exports whose end nobody has been told of yet, which exit() must see to. */
static GMutex exports_lock;
static GCond export_done;
static GList *exports;
static pid_t exporting_pid; /* a forked child inherits the list, but not the threads */

static void
transfer_free (gpointer data)
{
  Transfer *transfer = data;

  g_clear_error (&transfer->error);
  g_free (transfer->path);
  flame_job_unref (transfer->job);
  flame_query_clear (&transfer->query);
  g_free (transfer);
}

/* The task holds no widget: its last reference may be dropped on the worker thread. An export is
 * not given the job's cancellable, so that one cancelled too late is not reported as failed. */
static GTask *
start_transfer (const char *path, gboolean saving, GAsyncReadyCallback callback, gpointer user_data)
{
  g_autofree char *name = g_filename_display_basename (path);
  FlameJob *job =
      flame_job_new (g_strdup_printf (saving ? _ ("Exporting “%s”") : _ ("Opening “%s”"), name));
  GTask *task =
      flame_task_new (NULL, saving ? NULL : job->monitor.cancellable, callback, user_data);
  Transfer transfer = { g_strdup (path), job };

  g_task_set_task_data (task, g_memdup2 (&transfer, sizeof transfer), transfer_free);
  return task;
}

static Transfer *
finish_transfer (GAsyncResult *result)
{
  Transfer *transfer = g_task_get_task_data (G_TASK (result));

  transfer->job->finished = TRUE;
  return transfer;
}

const char *
flame_file_get_path (GFile *file, GError **error)
{
  const char *path = g_file_peek_path (file);
  g_autofree char *name = g_file_get_parse_name (file);

  if (path == NULL)
    g_set_error (error, FLAME_ERROR, FLAME_ERROR_UNSUPPORTED,
                 _ ("Cannot use “%s”: it is not a local file."), name);
  return path;
}

static void
load_in_thread (GTask *task, gpointer object, gpointer data, GCancellable *cancellable)
{
  Transfer *transfer = data;
  GError *error = NULL;
  FlameProfile *profile = flame_profile_read (transfer->path, &transfer->job->monitor, &error);

  if (profile != NULL)
    g_task_return_pointer (task, profile, g_object_unref);
  else
    g_task_return_error (task, error);
}

FlameJob *
flame_load_async (const char *path, GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = start_transfer (path, FALSE, callback, user_data);
  Transfer *transfer = g_task_get_task_data (task);

  /* A read from a pipe may wait for ever. */
  g_task_set_return_on_cancel (task, TRUE);
  g_task_run_in_thread (task, load_in_thread);
  return transfer->job;
}

FlameProfile *
flame_load_finish (GAsyncResult *result, GError **error)
{
  finish_transfer (result);
  return g_task_propagate_pointer (G_TASK (result), error);
}

static void
save (Transfer *transfer, GError **error)
{
  g_autoptr (FlameProfile) chosen = flame_query_select (&transfer->query, transfer->query.profile);
  const FlameFormat *format = flame_format_for_path (transfer->path, NULL);
  /* The application's standard output is not ours to write to. */
  const char *path = g_str_equal (transfer->path, "-") ? "./-" : transfer->path;

  flame_profile_write (chosen, path, format != NULL ? format : transfer->fallback, NULL,
                       &transfer->job->monitor, error);
}

static void
save_in_thread (GTask *task, gpointer object, gpointer data, GCancellable *cancellable)
{
  Transfer *transfer = data;
  GError *error = NULL;

  save (transfer, &error);
  g_clear_object (&transfer->query.profile);

  g_mutex_lock (&exports_lock);
  transfer->error = error != NULL ? g_error_copy (error) : NULL;
  transfer->is_done = TRUE;
  g_cond_broadcast (&export_done);
  g_mutex_unlock (&exports_lock);

  if (error == NULL)
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

void
flame_export_print_error (const GError *error)
{
  if (error != NULL && !g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    g_printerr ("flame-profiler: %s\n", error->message);
}

/* The main loop will not run again, so an export that was waiting for it is written here. */
static void
finish_exports (void)
{
  if (getpid () != exporting_pid)
    return;

  g_mutex_lock (&exports_lock);
  while (exports != NULL)
    {
      Transfer *transfer = exports->data;

      if (transfer->awaited != NULL)
        {
          g_clear_object (&transfer->query.profile);
          transfer->query.profile = flame_live_collect (g_steal_pointer (&transfer->awaited));
          save (transfer, &transfer->error);
        }
      else if (!transfer->is_done)
        {
          g_cond_wait (&export_done, &exports_lock);
          continue;
        }

      flame_export_print_error (transfer->error);
      exports = g_list_remove (exports, transfer);
    }
  g_mutex_unlock (&exports_lock);
}

static void
list_export (Transfer *transfer)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&exports_lock);

  if (exporting_pid == 0)
    atexit (finish_exports);
  exporting_pid = getpid ();
  exports = g_list_append (exports, transfer);
}

static void
on_collected (GObject *object, GAsyncResult *result, gpointer user_data)
{
  FLAME_PROFILER_SCOPE ();
  g_autoptr (GTask) task = user_data;
  Transfer *transfer = g_task_get_task_data (task);
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&exports_lock);

  /* Another thread is in exit(), and has written it. */
  if (transfer->awaited == NULL)
    return;

  transfer->awaited = NULL;
  g_clear_object (&transfer->query.profile);
  transfer->query.profile = flame_live_collect_finish (result);
  g_task_run_in_thread (task, save_in_thread);
}

FlameJob *
flame_export_async (const char *path,
                    const FlameFormat *fallback,
                    const FlameQuery *query,
                    FlameLive *live,
                    GAsyncReadyCallback callback,
                    gpointer user_data)
{
  g_autoptr (GTask) task = start_transfer (path, TRUE, callback, user_data);
  Transfer *transfer = g_task_get_task_data (task);
  g_autofree char *name = g_filename_display_name (path);

  transfer->fallback = fallback;
  flame_query_copy (&transfer->query, query);

  if (live != NULL && !flame_live_is_enabled (live))
    g_task_return_new_error (task, FLAME_ERROR, FLAME_ERROR_UNSUPPORTED,
                             _ ("Cannot export “%s”: the profiler is off. Start the application "
                                "with FLAME_PROFILER=1."),
                             name);
  else if (live == NULL && query->profile == NULL)
    g_task_return_new_error (task, FLAME_ERROR, FLAME_ERROR_UNSUPPORTED,
                             _ ("Cannot export “%s”: no profile is open."), name);
  else
    {
      transfer->awaited = live;
      list_export (transfer);
      if (live != NULL)
        flame_live_collect_async (live, on_collected, g_steal_pointer (&task));
      else
        g_task_run_in_thread (task, save_in_thread);
    }

  return transfer->job;
}

gboolean
flame_export_finish (GAsyncResult *result, const char **path, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&exports_lock);
  Transfer *transfer = finish_transfer (result);

  exports = g_list_remove (exports, transfer);
  *path = transfer->path;
  return g_task_propagate_boolean (G_TASK (result), error);
}

static char *
describe_format (const FlameFormat *format)
{
  return g_strdup_printf ("%s · %s", _ (format->title), format->suffixes[0]);
}

void
flame_export_choose_file (GtkWidget *widget,
                          const FlameFormat *format,
                          GAsyncReadyCallback callback,
                          gpointer user_data)
{
  g_autoptr (GPtrArray) ids = g_ptr_array_new ();
  g_autoptr (GPtrArray) labels = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *name =
      g_strconcat ("profile", (format ?: flame_format_list ()[0])->suffixes[0], NULL);

  g_ptr_array_add (ids, (gpointer) BY_NAME);
  g_ptr_array_add (labels, g_strdup (_ ("As the Name Implies")));
  for (const FlameFormat *const *each = flame_format_list (); *each != NULL; each++)
    {
      g_ptr_array_add (ids, (gpointer) (*each)->id);
      g_ptr_array_add (labels, describe_format (*each));
    }
  g_ptr_array_add (ids, NULL);
  g_ptr_array_add (labels, NULL);

  flame_compat_choose_file (widget, _ ("Export Profile"),
                            &(FlameSaveOptions){ name, _ ("Format"), (const char **) ids->pdata,
                                                 (const char **) labels->pdata },
                            callback, user_data);
}

char *
flame_export_fit_path (const char *path, const FlameFormat *format, GError **error)
{
  const FlameFormat *implied = flame_format_for_path (path, NULL);
  g_autofree char *lower = g_ascii_strdown (path, -1);
  g_autofree char *fitted = NULL;
  g_autofree char *name = NULL;
  gsize length = strlen (path);

  if (format == NULL || format == implied)
    return g_strdup (path);

  for (guint i = 0; implied != NULL && implied->suffixes[i] != NULL; i++)
    if (g_str_has_suffix (lower, implied->suffixes[i]))
      length = MIN (length, strlen (path) - strlen (implied->suffixes[i]));

  fitted = g_strdup_printf ("%.*s%s", (int) length, path, format->suffixes[0]);
  if (!g_file_test (fitted, G_FILE_TEST_EXISTS))
    return g_steal_pointer (&fitted);

  name = g_filename_display_basename (fitted);
  g_set_error (error, FLAME_ERROR, FLAME_ERROR_IO,
               _ ("Nothing was exported: “%s” exists. To replace it, choose it by that name."),
               name);
  return NULL;
}

char *
flame_export_choose_file_finish (GAsyncResult *result, GError **error)
{
  const char *id;
  g_autoptr (GFile) file = flame_compat_choose_file_finish (result, &id);
  const char *path = file != NULL ? flame_file_get_path (file, error) : NULL;

  if (path == NULL)
    return NULL;
  return flame_export_fit_path (path, flame_format_for_id (id ?: BY_NAME, NULL), error);
}

GMenuModel *
flame_export_menu_new (const char *action)
{
  GMenu *menu = g_menu_new ();

  for (const FlameFormat *const *format = flame_format_list (); *format != NULL; format++)
    {
      g_autofree char *label = describe_format (*format);
      g_autofree char *detailed = g_strconcat (action, "::", (*format)->id, NULL);

      g_menu_append (menu, label, detailed);
    }

  return G_MENU_MODEL (menu);
}
