#pragma once

#include "gtk-viewer/layout/flame-matches.h"
#include "libflame/analysis/flame-diff.h"

/* The columns that a baseline adds follow those of FlameColumn. */
enum
{
  FLAME_COLUMN_BASELINE = FLAME_N_COLUMNS,
  FLAME_COLUMN_CHANGE,
  FLAME_COLUMN_CHANGE_PERCENT,
  FLAME_N_VIEW_COLUMNS,
};

/* Figures go from the largest down and text from A to Z, unless it is reversed. */
typedef struct
{
  guint column;
  gboolean is_reversed;
} FlameSorting;

/* The lines of the Table tab. The tables must outlive it. */
typedef struct
{
  const FlameTable *table;
  const FlameTable *baseline; /* may be NULL */
  FlameSorting sorting;
  GArray *lines; /* FlameChange */
} FlameTableModel;

/* Makes the lines, from the other members. With @matches, only those that @search finds. */
void
flame_table_model_fill (FlameTableModel *self, const FlameMatches *matches, const char *search);

gboolean flame_table_model_has_column (const FlameTableModel *self, guint column);
char *flame_table_model_format (const FlameTableModel *self, guint line, guint column);

/* 0 for a name that only the baseline has. */
guint32 flame_table_model_get_name (const FlameTableModel *self, guint line);

/* The line of @name, or G_MAXUINT. */
guint flame_table_model_find (const FlameTableModel *self, guint32 name);

const char *flame_column_get_title (guint column);

static inline gboolean
flame_column_has_text (guint column)
{
  return column < FLAME_N_COLUMNS && flame_column_is_text (column);
}
