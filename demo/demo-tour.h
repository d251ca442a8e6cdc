#pragma once

#include "demo-window.h"

/* @error is NULL if all went well. */
typedef void (*DemoTourFunc) (const GError *error, gpointer user_data);

/* Records while it uses everything in @window once, and exports to @output unless that is NULL.
 * Closing the window ends the tour, and @done is then not called. */
void
demo_tour_start (DemoWindow *window, const char *output, DemoTourFunc done, gpointer user_data);
