#pragma once

#include <gtk/gtk.h>

/* At the start, in the middle and at the end of a line; the middle one moves to a second line. */
#define FLAME_TYPE_TOOLBAR (flame_toolbar_get_type ())
G_DECLARE_FINAL_TYPE (FlameToolbar, flame_toolbar, FLAME, TOOLBAR, GtkWidget)

/* Content, a pane and a FlameGrip, which comes last so that it gets the pointer at the edges of
 * both. The pane is at the side, or else below while it is needed. */
#define FLAME_TYPE_SPLIT (flame_split_get_type ())
G_DECLARE_FINAL_TYPE (FlameSplit, flame_split, FLAME, SPLIT, GtkWidget)

typedef enum
{
  FLAME_PANE_HIDDEN,
  FLAME_PANE_IF_WIDE,
  FLAME_PANE_NEEDED,
  FLAME_PANE_LARGE, /* needed, and with a size of its own */
} FlamePane;

void flame_split_set_pane (FlameSplit *self, FlamePane pane);

/* For the grip's "moved". */
void flame_split_move (FlameSplit *self, int distance);
