#pragma once

#include "gtk-viewer/layout/flame-timeline-layout.h"

/* Lowers the merged boxes that flame_layout_events() gave for @events, so that each is as high as
 * the share of its time that events cover. A box is cut into bars where that share changes, and the
 * further bars are appended. The cost follows the viewport's width. */
void flame_layout_density (const FlameSeries *events, const FlameBand *band, GArray *boxes);
