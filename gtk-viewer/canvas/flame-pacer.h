#pragma once

#include <gtk/gtk.h>

/* Divides a heavy frame in two. If layout has taken long, the widget keeps its last picture, which
 * leaves the renderer nothing to do. The next frame then only draws the new one. */
typedef struct _FlamePacer FlamePacer;

/* For as long as @widget is mapped. */
FlamePacer *flame_pacer_new (GtkWidget *widget);
void flame_pacer_free (FlamePacer *self);

/* Call these from the widget's size_allocate and snapshot. @picture may be NULL. */
void flame_pacer_note_layout (FlamePacer *self, int width, int height);
void flame_pacer_append (FlamePacer *self, GtkSnapshot *snapshot, GskRenderNode *picture);

/* Whether this is such a next frame. Work that can wait should. */
gboolean flame_frame_is_reserved (GdkFrameClock *clock);
