#pragma once

#include "gtk-viewer/canvas/flame-canvas.h"

/* Both need a digest that has frames. Those outside @range, which may be empty, are grey.
 * @selected is the index of a frame, or G_MAXUINT. */
void flame_draw_frames (FlameCanvas *canvas, FlameDigest *digest, FlameRange range, guint selected);

/* Two rows: the key to the colours, and when the frames began. */
void flame_draw_frames_header (FlameCanvas *canvas, FlameDigest *digest);
