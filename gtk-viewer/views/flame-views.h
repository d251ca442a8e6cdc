#pragma once

/* The types of the panel's tabs. */

#include "gtk-viewer/canvas/flame-canvas.h"

#define FLAME_TYPE_TIMELINE (flame_timeline_get_type ())
G_DECLARE_FINAL_TYPE (FlameTimeline, flame_timeline, FLAME, TIMELINE, FlameCanvas)

/* Zooms to the selection. */
void flame_timeline_reveal (FlameTimeline *self);

#define FLAME_TYPE_GRAPH_VIEW (flame_graph_view_get_type ())
G_DECLARE_FINAL_TYPE (FlameGraphView, flame_graph_view, FLAME, GRAPH_VIEW, FlameView)

#define FLAME_TYPE_TABLE_VIEW (flame_table_view_get_type ())
G_DECLARE_FINAL_TYPE (FlameTableView, flame_table_view, FLAME, TABLE_VIEW, FlameView)

#define FLAME_TYPE_STALLS_VIEW (flame_stalls_view_get_type ())
G_DECLARE_FINAL_TYPE (FlameStallsView, flame_stalls_view, FLAME, STALLS_VIEW, FlameView)
