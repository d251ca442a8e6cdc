#pragma once

#include "libflame/formats/io/flame-output.h"

FLAME_SHARED_BEGIN

/* Plain text for people to read, in which no name can start a line or steer a terminal. */

/* Parameters of the terminal's "select graphic rendition". */
#define FLAME_STYLE_BOLD "1"
#define FLAME_STYLE_DIM "2"
#define FLAME_STYLE_BAD "31"
#define FLAME_STYLE_GOOD "32"

typedef struct
{
  const char *title;
  gboolean is_text; /* aligned to the left */
} FlameGridColumn;

/* Returns a cell's text, and may set its @style. Called once to measure and once to print. */
typedef char *(*FlameGridFunc) (guint row, guint column, const char **style, gpointer user_data);

typedef struct
{
  const FlameGridColumn *columns;
  guint n_columns;
  guint n_rows;
  FlameGridFunc get_cell;
  gpointer user_data;
  gboolean color;
} FlameGrid;

void flame_grid_write (const FlameGrid *self, FlameOutput *output);

/* @style may be NULL. */
void flame_output_styled (FlameOutput *self, const char *style, const char *text);

/* One line, made printable. */
void flame_output_line (FlameOutput *self, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* A line for each of the profile's notes, after @prefix. */
void flame_output_notes (FlameOutput *self, const char *prefix, FlameProfile *profile);

FLAME_SHARED_END
