#pragma once

#include <gtk/gtk.h>

#include <libflame/flame.h>

G_BEGIN_DECLS

#define FLAME_TYPE_PANEL (flame_panel_get_type ())

FLAME_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (FlamePanel, flame_panel, FLAME, PANEL, GtkWidget)

FLAME_AVAILABLE_IN_ALL
GtkWidget *flame_panel_new (void);

FLAME_AVAILABLE_IN_ALL
void flame_panel_set_profile (FlamePanel *self, FlameProfile *profile);

FLAME_AVAILABLE_IN_ALL
void flame_panel_present (GtkWindow *parent);

G_END_DECLS
