#pragma once

#include <gtk/gtk.h>

#define FLAME_MAX_CELLS 16

/* Where one text of a row goes, and how it looks. */
typedef struct
{
  int x;
  int y;
  int width;
  int n_lines;       /* more than 1 to wrap */
  const char *title; /* of its column, for screen readers; may be NULL */
  gboolean is_figure;
  gboolean is_dim;
  gboolean is_path; /* shows only what follows the last slash */
} FlameCell;

#define FLAME_TYPE_LIST_ROW (flame_list_row_get_type ())
G_DECLARE_FINAL_TYPE (FlameListRow, flame_list_row, FLAME, LIST_ROW, GtkWidget)

struct _FlameListRow
{
  GtkWidget parent_instance;

  /* These are the list's to set. */
  const FlameCell *cells;
  guint position;
  gboolean is_stale;

  char *texts[FLAME_MAX_CELLS];
  PangoLayout *layouts[FLAME_MAX_CELLS]; /* made when they are first drawn */
};

/* Takes the strings, of which any but the first may be NULL. */
void flame_list_row_set_texts (FlameListRow *self, char **texts, guint n_texts);
void flame_list_row_set_selected (FlameListRow *self, gboolean selected);
