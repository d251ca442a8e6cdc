#pragma once

#include <gtk/gtk.h>

#define DEMO_TYPE_WINDOW (demo_window_get_type ())

/* Its actions are demo.new-scene, demo.pick-palette and demo.measure. */
G_DECLARE_FINAL_TYPE (DemoWindow, demo_window, DEMO, WINDOW, GtkApplicationWindow)

GtkWidget *demo_window_get_panel (DemoWindow *self);
GtkAdjustment *demo_window_get_warmth (DemoWindow *self);

/* Whether the worker thread or the worker process has a job. */
gboolean demo_window_is_busy (DemoWindow *self);
