#pragma once

/* The types of the panel's tabs. */

#include "gtk-viewer/canvas/flame-canvas.h"
#include "gtk-viewer/views/flame-sentence-view.h"

G_DECLARE_FINAL_TYPE (FlameSummaryView, flame_summary_view, FLAME, SUMMARY_VIEW, FlameSentenceView)

G_DECLARE_FINAL_TYPE (FlameTimeline, flame_timeline, FLAME, TIMELINE, FlameCanvas)

/* Zooms to the selection. */
void flame_timeline_reveal (FlameTimeline *self);

G_DECLARE_FINAL_TYPE (FlameGraphView, flame_graph_view, FLAME, GRAPH_VIEW, FlameView)

G_DECLARE_FINAL_TYPE (FlameTableView, flame_table_view, FLAME, TABLE_VIEW, FlameView)

G_DECLARE_FINAL_TYPE (FlameStallsView, flame_stalls_view, FLAME, STALLS_VIEW, FlameSentenceView)

G_DECLARE_FINAL_TYPE (FlameFramesView, flame_frames_view, FLAME, FRAMES_VIEW, FlameCanvas)
