#pragma once

#include <gtk/gtk.h>

#include "libflame/base/flame-shared.h"

void flame_compat_get_color (GtkWidget *widget, GdkRGBA *color);
void flame_compat_get_accent (GtkWidget *widget, GdkRGBA *color);

/* Has a screen reader say @text, where GTK can. */
void flame_compat_announce (GtkWidget *widget, const char *text);

FLAME_SHARED_BEGIN

/* Asks for a file to open or, given a @name to suggest, to save. The first of @filters, a list of
 * GtkFileFilter or NULL, is the one in use. The source object of the result is @widget. */
void flame_compat_choose_file (GtkWidget *widget,
                               const char *title,
                               const char *name,
                               GListModel *filters,
                               GAsyncReadyCallback callback,
                               gpointer user_data);

/* NULL with no error if the user chose nothing. */
GFile *flame_compat_choose_file_finish (GAsyncResult *result, GError **error);

FLAME_SHARED_END
