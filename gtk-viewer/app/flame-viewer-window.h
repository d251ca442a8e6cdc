#pragma once

#include <gtk/gtk.h>

#include "libflame/collect/flame-programs.h"

#define EXIT_TROUBLE 2

#define FLAME_TYPE_VIEWER_WINDOW (flame_viewer_window_get_type ())
G_DECLARE_FINAL_TYPE (FlameViewerWindow,
                      flame_viewer_window,
                      FLAME,
                      VIEWER_WINDOW,
                      GtkApplicationWindow)

/* A profile and, if there is a second file, its baseline. */
void flame_viewer_window_open (FlameViewerWindow *self, GFile *const *files, guint n_files);

void flame_viewer_window_attach (FlameViewerWindow *self, const FlameProgram *program);
