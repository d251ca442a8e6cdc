#pragma once

#include <gtk/gtk.h>

#define FLAME_MAX_CELLS 16

/* Where one text of a row goes, and how it looks. */
typedef struct
{
  int x;
  int y;
  int width;
  const char *title; /* of its column, for screen readers; may be NULL */
  gboolean wraps;    /* and lies below the cell before it, with @y pixels between them */
  gboolean is_figure;
  gboolean is_dim;
  gboolean is_path; /* shows only what follows the last slash */
} FlameCell;

typedef enum
{
  FLAME_BRANCH_NONE, /* the row is not in a tree */
  FLAME_BRANCH_LEAF,
  FLAME_BRANCH_CLOSED,
  FLAME_BRANCH_OPEN,
} FlameBranch;

/* How one row differs from the others. */
typedef struct
{
  FlameBranch branch;
  guint depth;   /* from 1, in a tree */
  double indent; /* as a share of the deepest, from 0 to 1 */
  double weight; /* the length of a bar, from 0 to 1: below text that wraps, or behind a line */
  gboolean is_dim;
  char *emphasis; /* a part of the first cell's text, or NULL */
} FlameRowLook;

#define FLAME_TYPE_LIST_ROW (flame_list_row_get_type ())
G_DECLARE_FINAL_TYPE (FlameListRow, flame_list_row, FLAME, LIST_ROW, GtkWidget)

struct _FlameListRow
{
  GtkWidget parent_instance;

  /* These are the list's to set. */
  const FlameCell *cells;
  guint position;
  gboolean is_stale;

  FlameRowLook look;
  PangoLayout *arrow; /* of a branch */
  char *texts[FLAME_MAX_CELLS];
  PangoLayout *layouts[FLAME_MAX_CELLS]; /* made when they are first drawn */
};

/* Takes the strings. Any but the first of @texts may be NULL. */
void flame_list_row_fill (FlameListRow *self, char **texts, guint n_texts, FlameRowLook look);
void flame_list_row_set_selected (FlameListRow *self, gboolean selected);

/* The height of the cells that wrap, with the first one's margin below them too. */
int flame_list_row_measure_text (FlameListRow *self);

/* Whether @x is on the arrow of a branch. */
gboolean flame_list_row_has_arrow_at (FlameListRow *self, double x);
