#pragma once

#include <gtk/gtk.h>

#include "libflame/base/flame-shared.h"

FLAME_SHARED_BEGIN

/* Rows are set in order from 0. @tag is the caller's. */
void flame_rows_set (GtkListBox *list,
                     guint index,
                     GtkOrientation orientation,
                     const char *text,
                     const char *note,
                     guint tag);
gboolean
flame_rows_has (GtkListBox *list, guint index, const char *text, const char *note, guint tag);

/* Each row that goes is taken off @allowance, which ends up negative if some had to stay. With NULL
 * there is no limit. */
void flame_rows_truncate (GtkListBox *list, guint n_rows, int *allowance);

guint flame_rows_get_tag (GtkListBoxRow *row);

FLAME_SHARED_END
