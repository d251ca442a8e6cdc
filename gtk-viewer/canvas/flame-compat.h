#pragma once

#include <gtk/gtk.h>

#include "libflame/base/flame-shared.h"

void flame_compat_get_color (GtkWidget *widget, GdkRGBA *color);
void flame_compat_get_accent (GtkWidget *widget, GdkRGBA *color);

/* Has a screen reader say @text, where GTK can. */
void flame_compat_announce (GtkWidget *widget, const char *text);

FLAME_SHARED_BEGIN

/* A name to suggest, and a question to ask beside it. Its first answer is the default. */
typedef struct
{
  const char *name;
  const char *question;
  const char **ids; /* of the answers; this and the next end with NULL */
  const char **labels;
} FlameSaveOptions;

/* Asks for a file to open or, with @options, to save. The source object of the result is @widget.
 */
void flame_compat_choose_file (GtkWidget *widget,
                               const char *title,
                               const FlameSaveOptions *options,
                               GAsyncReadyCallback callback,
                               gpointer user_data);

/* NULL if the user chose nothing. @answer may be NULL; its id lasts as long as @result. */
GFile *flame_compat_choose_file_finish (GAsyncResult *result, const char **answer);

FLAME_SHARED_END
