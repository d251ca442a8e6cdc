#pragma once

/* Loading and exporting. Each marks its job as finished when its result is taken. */

#include "gtk-viewer/document/flame-job.h"
#include "gtk-viewer/document/flame-live.h"

/* Fails for a file that is not on this machine. */
const char *flame_file_get_path (GFile *file, GError **error);

/* With a title that names the file. */
FlameJob *flame_job_new_for_file (gboolean saving, const char *path);

/* The result is a GTask with the job's cancellable. */
void flame_load_async (const char *path,
                       FlameJob *job,
                       GAsyncReadyCallback callback,
                       gpointer user_data);
FlameProfile *flame_load_finish (GAsyncResult *result, GError **error);

typedef struct
{
  const char *path;
  const FlameFormat *fallback; /* for a path that implies no format; may be NULL */
  const FlameQuery *query;     /* its chosen threads are saved */
  FlameLive *live;             /* to collect from, instead of the query's profile; may be NULL */
} FlameExport;

void flame_export_async (const FlameExport *export,
                         FlameJob *job,
                         GAsyncReadyCallback callback,
                         gpointer user_data);

/* @path lasts as long as @result, and is set on failure too. */
gboolean flame_export_finish (GAsyncResult *result, const char **path, GError **error);

/* Asks where to export; see flame_compat_choose_file(). With no @format, any will do. */
void flame_export_choose_file (GtkWidget *widget,
                               const FlameFormat *format,
                               GAsyncReadyCallback callback,
                               gpointer user_data);

/* An item for each format, which activates @action with its id. */
GMenuModel *flame_export_menu_new (const char *action);
