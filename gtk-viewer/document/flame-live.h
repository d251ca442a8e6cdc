#pragma once

#include <gtk/gtk.h>

#include "gtk-viewer/document/flame-document.h"
#include "libflame/collect/flame-attachment.h"

/* Drives a recording, and keeps a document up to date with it for as long as a widget is on the
 * screen. "state-changed" follows a start, a stop or a clear, whoever asked for it, and the end of
 * the program. */
#define FLAME_TYPE_LIVE (flame_live_get_type ())
G_DECLARE_FINAL_TYPE (FlameLive, flame_live, FLAME, LIVE, GObject)

/* The recording is that of @attachment or, if that is NULL, this process's. Holds no reference to
 * @widget: call g_object_run_dispose() before that is destroyed. */
FlameLive *flame_live_new (GtkWidget *widget, FlameDocument *document, FlameAttachment *attachment);

gboolean flame_live_is_attached (FlameLive *self);

/* Whether the profiler is on in the program, or was until that ended. */
gboolean flame_live_is_enabled (FlameLive *self);
gboolean flame_live_has_ended (FlameLive *self);

/* Whether the document follows the recording. */
void flame_live_set_following (FlameLive *self, gboolean following);

/* Whether a collection for the document is under way, or another is planned. */
gboolean flame_live_is_updating (FlameLive *self);

/* Whether the program will be recording once all that was asked for here has taken effect. */
gboolean flame_live_is_recording (FlameLive *self);

/* These take effect in the order in which they are called. Starting to record clears first. */
void flame_live_set_recording (FlameLive *self, gboolean recording);
void flame_live_clear (FlameLive *self);
void flame_live_collect_async (FlameLive *self, GAsyncReadyCallback callback, gpointer user_data);
FlameProfile *flame_live_collect_finish (GAsyncResult *result);

/* At once, and on any thread. */
FlameProfile *flame_live_collect (FlameLive *self);
