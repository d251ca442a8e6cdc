#pragma once

#include "gtk-viewer/layout/flame-box.h"
#include "gtk-viewer/layout/flame-lanes.h"

/* One band of the window. */
typedef struct
{
  const FlameViewport *viewport;
  float y;
  float height;
} FlameBand;

/* Appends a FlameBox for each visible event of @events, which are @lane's or some of them, from
 * left to right. The cost follows the viewport's width, not the number of events. */
void flame_layout_events (const FlameLanes *lanes,
                          const FlameLane *lane,
                          const FlameSeries *events,
                          const FlameBand *band,
                          GArray *boxes);

/* Appends the gaps between the boxes that flame_layout_events() gave for a lane of scopes. */
void flame_layout_gaps (const FlameLanes *lanes,
                        const FlameLane *lane,
                        const FlameBand *band,
                        GArray *boxes);

/* Appends a bar for each visible value of a counter, on a scale from *@lowest to *@highest. */
void flame_layout_counter (const FlameLane *lane,
                           const FlameBand *band,
                           GArray *boxes,
                           double *lowest,
                           double *highest);

/* The event at @x, or else one within a few pixels; for a counter, the value in force. O(log n). */
const FlameEvent *flame_lane_pick (const FlameLane *lane, const FlameViewport *viewport, double x);

typedef struct
{
  FlameRange range;
  const FlameEvent *parent; /* NULL between outermost scopes */
} FlameGap;

/* Whether @time_ns lies in a gap of a lane of scopes. A scope with no child has none. O(log n). */
gboolean
flame_lane_find_gap (const FlameLanes *lanes, const FlameLane *lane, gint64 time_ns, FlameGap *gap);
