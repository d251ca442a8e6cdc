#pragma once

#include <gtk/gtk.h>

/* A separator that the user moves, by dragging it or with the arrow keys. "moved" gives the
 * distance that is asked for, in pixels to the right or down. */
#define FLAME_TYPE_GRIP (flame_grip_get_type ())
G_DECLARE_FINAL_TYPE (FlameGrip, flame_grip, FLAME, GRIP, GtkWidget)

/* Tells it along which axis it moves, and how much of the room its pane has, from 0 to 1. */
void flame_grip_set_place (FlameGrip *self, GtkOrientation axis, double share);
