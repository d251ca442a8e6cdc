#pragma once

#include "gtk-viewer/canvas/flame-canvas.h"

/* Adds the gestures and keys that every canvas has. A subclass calls it from its init(). */
void flame_canvas_add_input (FlameCanvas *self);
