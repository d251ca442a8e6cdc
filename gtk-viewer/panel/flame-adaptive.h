#pragma once

#include <gtk/gtk.h>

/* At the start, in the middle and at the end of a line; the middle one moves to a second line. */
#define FLAME_TYPE_TOOLBAR (flame_toolbar_get_type ())
G_DECLARE_FINAL_TYPE (FlameToolbar, flame_toolbar, FLAME, TOOLBAR, GtkWidget)

/* Content, a separator and a pane: at the side, or else below while the pane is needed. */
#define FLAME_TYPE_SPLIT (flame_split_get_type ())
G_DECLARE_FINAL_TYPE (FlameSplit, flame_split, FLAME, SPLIT, GtkWidget)

typedef enum
{
  FLAME_PANE_HIDDEN,
  FLAME_PANE_IF_WIDE,
  FLAME_PANE_NEEDED,
} FlamePane;

void flame_split_set_pane (FlameSplit *self, FlamePane pane);
