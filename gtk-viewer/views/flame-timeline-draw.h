#pragma once

#include "gtk-viewer/canvas/flame-canvas.h"

/* The parts of the timeline's picture. */

/* The first row of the header. Its cost follows the width, but it need not be drawn each frame. */
void flame_draw_overview (FlameCanvas *canvas, FlameDigest *digest);

/* The second row, and on the first, what is visible. @range may be NULL. */
void flame_draw_ruler (FlameCanvas *canvas, const FlameRange *range);

void flame_draw_lanes (FlameCanvas *canvas, FlameDigest *digest, const FlameRange *range);
