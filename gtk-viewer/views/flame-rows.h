#pragma once

#include <gtk/gtk.h>

/* A GtkListBox of rows with a text and a dim note. Rows are reused, so that an update costs little
 * and the focus stays where it is. */

/* Rows are set in order from 0. @tag is the caller's. */
void flame_rows_set (GtkListBox *list,
                     guint index,
                     GtkOrientation orientation,
                     const char *text,
                     const char *note,
                     guint tag);
void flame_rows_truncate (GtkListBox *list, guint n_rows);
guint flame_rows_get_tag (GtkListBoxRow *row);
