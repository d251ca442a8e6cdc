#pragma once

/* Loading and exporting. Each returns its job, which lasts until the callback has returned. */

#include "gtk-viewer/document/flame-job.h"
#include "gtk-viewer/document/flame-live.h"

/* Fails for a file that is not on this machine. */
const char *flame_file_get_path (GFile *file, GError **error);

/* The result is a GTask with the job's cancellable. */
FlameJob *flame_load_async (const char *path, GAsyncReadyCallback callback, gpointer user_data);
FlameProfile *flame_load_finish (GAsyncResult *result, GError **error);

/* Saves the threads that @query has chosen, from a new collection if @live is not NULL. @fallback,
 * which may be NULL, is the format for a path that implies none. If the process exits first, it
 * finishes the export on its way out. */
FlameJob *flame_export_async (const char *path,
                              const FlameFormat *fallback,
                              const FlameQuery *query,
                              FlameLive *live,
                              GAsyncReadyCallback callback,
                              gpointer user_data);

/* @path lasts as long as @result, and is set on failure too. */
gboolean flame_export_finish (GAsyncResult *result, const char **path, GError **error);

/* For a failure that no panel can show. @error may be NULL. */
void flame_export_print_error (const GError *error);

/* Asks where to export and in which format, and suggests a name for @format, which may be NULL. The
 * source object of the result is @widget. */
void flame_export_choose_file (GtkWidget *widget,
                               const FlameFormat *format,
                               GAsyncReadyCallback callback,
                               gpointer user_data);

/* A path that implies the chosen format, if one was chosen. NULL with no error if no file was. */
char *flame_export_choose_file_finish (GAsyncResult *result, GError **error);

/* @path with an ending that implies @format, unless that is NULL. Fails if that makes it the name
 * of another file, which the user has not agreed to replace. */
char *flame_export_fit_path (const char *path, const FlameFormat *format, GError **error);

/* An item for each format, which activates @action with its id. */
GMenuModel *flame_export_menu_new (const char *action);
