#pragma once

#include "gtk-viewer/canvas/flame-canvas.h"

/* The first row of the header. It does not change with the zoom, so it can be cached. */
void flame_draw_overview (FlameCanvas *canvas, FlameDigest *digest);

/* The second row of the header, and the outline of the visible part on the first. @range, the
 * selected range, may be NULL. */
void flame_draw_ruler (FlameCanvas *canvas, const FlameRange *range);

void flame_draw_lanes (FlameCanvas *canvas, FlameDigest *digest, const FlameRange *range);
