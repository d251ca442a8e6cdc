#pragma once

#include <gtk/gtk.h>

#include "gtk-viewer/document/flame-job.h"

/* Shows work that takes a while, with a way to cancel it, and how work ended. */
#define FLAME_TYPE_ACTIVITY_BAR (flame_activity_bar_get_type ())
G_DECLARE_FINAL_TYPE (FlameActivityBar, flame_activity_bar, FLAME, ACTIVITY_BAR, GtkWidget)

void flame_activity_bar_add_job (FlameActivityBar *self, FlameJob *job);

/* A message stays until it is dismissed or replaced. A NULL @message dismisses it; a NULL @error,
 * or a cancellation, is not shown. */
void flame_activity_bar_tell (FlameActivityBar *self, const char *message);
void flame_activity_bar_complain (FlameActivityBar *self, const GError *error);
