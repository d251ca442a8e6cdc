#pragma once

#include "demo-image.h"

/* Paints a landscape on a worker thread. Each seed gives another. */
void demo_scene_paint_async (guint seed, GAsyncReadyCallback callback, gpointer user_data);
DemoImage *demo_scene_paint_finish (GAsyncResult *result);
