#pragma once

#include "gtk-viewer/views/flame-list-row.h"

/* Rows for a GtkScrolledWindow: any number of equal height or, if their cells wrap, a few hundred
 * that are each as high as their text. */
#define FLAME_TYPE_LIST (flame_list_get_type ())
G_DECLARE_FINAL_TYPE (FlameList, flame_list, FLAME, LIST, GtkWidget)

/* What a list asks of the view that it is in. */
typedef struct
{
  guint n_cells;
  guint rows_per_frame; /* as many as can be shaped and drawn in about 2 ms */

  /* Places the cells in a row of @width, and returns the row's height; if they wrap, a guess. */
  int (*lay_out) (gpointer view, FlameCell *cells, int width, int line_height);

  /* Fills in @texts, and leaves NULL for a cell that is not shown. The list frees all strings. */
  FlameRowLook (*describe) (gpointer view, guint position, char **texts);

  /* The user chose a row, or GTK_INVALID_LIST_POSITION. If select is NULL, rows cannot be selected
   * and a single click activates them. */
  void (*select) (gpointer view, guint position);
  void (*activate) (gpointer view, guint position);

  /* For a tree: the user opens or closes a branch, or asks for the position of a row's parent. */
  void (*set_open) (gpointer view, guint position, gboolean is_open);
  guint (*get_parent) (gpointer view, guint position);
} FlameListFuncs;

/* @header, which may be NULL, stays above the rows and sets their least width. */
void
flame_list_set_up (FlameList *self, const FlameListFuncs *funcs, gpointer view, GtkWidget *header);

/* Has the text of every row asked for again. */
void flame_list_refill (FlameList *self, guint n_rows);

/* Neither calls the view back. GTK_INVALID_LIST_POSITION selects nothing. */
void flame_list_select (FlameList *self, guint position);
void flame_list_scroll_to (FlameList *self, guint position);

/* Like flame_list_scroll_to(), but with as many rows in sight above it as below. */
void flame_list_center (FlameList *self, guint position);

/* Selects a row as a click does. FALSE if rows cannot be selected. */
gboolean flame_list_choose (FlameList *self, guint position);

/* Shows the first rows, and puts the cursor there. The selection stays. */
void flame_list_rewind (FlameList *self);

guint flame_list_get_selected (FlameList *self);

/* The row that has the focus, or would get it. */
guint flame_list_get_cursor (FlameList *self);
