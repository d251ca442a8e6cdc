#pragma once

#include "demo-palette.h"

/* Each gives @area something new to draw, and keeps no pointer to its data. */
void demo_show_histogram (GtkDrawingArea *area, const DemoImage *image);
void demo_show_palette (GtkDrawingArea *area, const DemoPalette *palette);
