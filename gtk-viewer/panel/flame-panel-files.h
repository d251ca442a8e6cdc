#pragma once

/* The panel as flame-profiler-viewer uses it. */

#include "libflame/collect/flame-programs.h"
#include "libflame/flame-gtk.h"

FLAME_SHARED_BEGIN

/* Shows no recording, and no profile until one is opened. Until then it also shows @offer. */
GtkWidget *flame_panel_new_for_files (GtkWidget *offer);

/* Shows the recording of another program. If it cannot, the panel tells why. */
gboolean flame_panel_attach (FlamePanel *self, const FlameProgram *program);

/* Opens a profile, or the baseline to compare with. The panel shows progress and errors. */
void flame_panel_open_async (FlamePanel *self,
                             GFile *file,
                             gboolean as_baseline,
                             GAsyncReadyCallback callback,
                             gpointer user_data);

/* The file, if the panel now shows it. It lasts as long as @result. */
GFile *flame_panel_open_finish (GAsyncResult *result);

/* Makes it the only child of @window. Closing that then waits for exports, and is called off if one
 * fails, so that the user sees why. */
void flame_panel_fill_window (FlamePanel *self, GtkWindow *window);

void flame_panel_drop_baseline (FlamePanel *self);

FLAME_SHARED_END
