#pragma once

#include "gtk-viewer/layout/flame-matches.h"
#include "libflame/analysis/flame-diff.h"

/* The columns that a baseline adds follow those of FlameColumn. */
enum
{
  FLAME_COLUMN_BASELINE = FLAME_N_COLUMNS,
  FLAME_COLUMN_CHANGE,
  FLAME_COLUMN_CHANGE_PERCENT,
};

/* Figures go from the largest down and text from A to Z, unless it is reversed. */
typedef struct
{
  guint column;
  gboolean is_reversed;
} FlameSorting;

/* A name, with a row in either table or both, or else a node of the call tree. */
typedef struct
{
  const FlameRow *row;
  const FlameRow *baseline_row;
  guint32 node; /* 0 for a name */
  gboolean is_open;
} FlameLine;

/* The lines of the Table tab. What it points to must outlive it. */
typedef struct
{
  const FlameTable *table;
  const FlameTable *baseline; /* may be NULL */
  FlameSorting sorting;

  /* For a call tree; otherwise NULL. */
  const FlameTree *tree;
  const gint64 *baseline_totals_ns; /* for each node, if there is a baseline */
  gboolean is_bottom_up;

  GArray *lines;   /* FlameLine */
  guint max_depth; /* of the lines of a call tree */
} FlameTableModel;

/* Makes a line for each name and, with no baseline, for each span. With @matches, only for those
 * that @search finds. */
void
flame_table_model_fill (FlameTableModel *self, const FlameMatches *matches, const char *search);

/* Puts an array of FlameLine in the order of @self. */
void flame_table_model_sort (const FlameTableModel *self, GArray *lines);

gboolean flame_table_model_has_column (const FlameTableModel *self, guint column);
char *flame_table_model_format (const FlameTableModel *self, guint index, guint column);

static inline const FlameLine *
flame_table_model_get_line (const FlameTableModel *self, guint line)
{
  return &g_array_index (self->lines, FlameLine, line);
}

/* 0 for a span, and for a name that only the baseline has. */
guint32 flame_table_model_get_name (const FlameTableModel *self, guint line);

/* The line of @name or, in a call tree, of @node; or else G_MAXUINT. */
guint flame_table_model_find (const FlameTableModel *self, guint32 name, guint32 node);

const char *flame_column_get_title (guint column);

static inline gboolean
flame_column_has_text (guint column)
{
  return column < FLAME_N_COLUMNS && flame_column_is_text (column);
}
