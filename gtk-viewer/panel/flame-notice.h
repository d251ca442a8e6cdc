#pragma once

#include "gtk-viewer/canvas/flame-view.h"

/* Stands in for a view that has nothing to show. */
#define FLAME_TYPE_NOTICE (flame_notice_get_type ())
G_DECLARE_FINAL_TYPE (FlameNotice, flame_notice, FLAME, NOTICE, GtkWidget)

/* Shown below any excuse whose button is "win.open". */
void flame_notice_set_offer (FlameNotice *self, GtkWidget *offer);

/* Hides it if @excuse has no title. */
void flame_notice_show (FlameNotice *self, const FlameExcuse *excuse);
