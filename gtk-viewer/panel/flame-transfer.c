/* Loads and exports profiles on a worker thread, and offers the formats to export to. */

#include "gtk-viewer/panel/flame-transfer.h"

#include <unistd.h>

#include "gtk-viewer/canvas/flame-compat.h"
#include "gtk-viewer/canvas/flame-widgets.h"
#include "gtk-viewer/document/flame-tasks.h"
#include "libflame/flame-error.h"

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

static void
add_patterns (GtkFileFilter *filter, const FlameFormat *format)
{
  for (const char *const *suffix = format->suffixes; *suffix != NULL; suffix++)
    gtk_file_filter_add_suffix (filter, *suffix + 1);
}

void
flame_export_choose_file (GtkWidget *widget,
                          const FlameFormat *format,
                          GAsyncReadyCallback callback,
                          gpointer user_data)
{
  const FlameFormat *const *formats = flame_format_list ();
  g_autoptr (GListStore) filters = g_list_store_new (GTK_TYPE_FILE_FILTER);
  g_autoptr (GtkFileFilter) filter = gtk_file_filter_new ();
  g_autofree char *title = format != NULL ? describe_format (format) : g_strdup (_ ("Profiles"));
  g_autofree char *name =
      g_strconcat ("profile", (format != NULL ? format : formats[0])->suffixes[0], NULL);

  for (; *formats != NULL; formats++)
    if (format == NULL || format == *formats)
      add_patterns (filter, *formats);

  gtk_file_filter_set_name (filter, title);
  g_list_store_append (filters, filter);
  flame_compat_choose_file (widget, _ ("Export Profile"), name, G_LIST_MODEL (filters), callback,
                            user_data);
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
