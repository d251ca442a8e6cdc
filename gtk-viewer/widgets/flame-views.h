#pragma once

/* The types of the views, and of the other parts of the panel that follow the document. */

#include "gtk-viewer/widgets/flame-canvas.h"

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

#define FLAME_TYPE_DETAILS (flame_details_get_type ())
G_DECLARE_FINAL_TYPE (FlameDetails, flame_details, FLAME, DETAILS, FlameView)

#define FLAME_TYPE_SEARCH_BAR (flame_search_bar_get_type ())
G_DECLARE_FINAL_TYPE (FlameSearchBar, flame_search_bar, FLAME, SEARCH_BAR, FlameView)

/* Opening it takes the focus; closing it ends the search. */
void flame_search_bar_set_open (FlameSearchBar *self, gboolean open);

#define FLAME_TYPE_STATUS_BAR (flame_status_bar_get_type ())
G_DECLARE_FINAL_TYPE (FlameStatusBar, flame_status_bar, FLAME, STATUS_BAR, FlameView)

/* What the status line begins with: a string that lasts, or NULL. */
void flame_status_bar_set_state (FlameStatusBar *self, const char *state);
