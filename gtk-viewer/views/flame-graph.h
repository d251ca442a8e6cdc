#pragma once

#include "gtk-viewer/canvas/flame-canvas.h"

/* The merged flame graph. "root-changed" follows a zoom into a node, or out of it. */
#define FLAME_TYPE_GRAPH (flame_graph_get_type ())
G_DECLARE_FINAL_TYPE (FlameGraph, flame_graph, FLAME, GRAPH, FlameCanvas)

/* The node that fills the width; 0 for the whole tree. */
guint32 flame_graph_get_root (FlameGraph *self);
void flame_graph_set_root (FlameGraph *self, guint32 node);

void flame_graph_set_upside_down (FlameGraph *self, gboolean upside_down);
