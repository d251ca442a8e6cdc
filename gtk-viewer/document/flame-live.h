#pragma once

#include <gtk/gtk.h>

#include "gtk-viewer/document/flame-document.h"

/* Drives this process's recording, and keeps a document up to date with it for as long as a widget
 * is on the screen. "state-changed" follows a start, a stop or a clear, whoever asked for it. */
#define FLAME_TYPE_LIVE (flame_live_get_type ())
G_DECLARE_FINAL_TYPE (FlameLive, flame_live, FLAME, LIVE, GObject)

typedef enum
{
  FLAME_COMMAND_RECORD, /* clear, then start */
  FLAME_COMMAND_STOP,
  FLAME_COMMAND_CLEAR,
} FlameCommand;

/* Run its dispose before @widget goes. */
FlameLive *flame_live_new (GtkWidget *widget, FlameDocument *document);

/* Whether the document follows the recording. */
void flame_live_set_following (FlameLive *self, gboolean following);

/* What will be so once the commands that were given have been applied. */
gboolean flame_live_is_recording (FlameLive *self);

/* Commands and collections take effect in the order in which they were asked for. */
void flame_live_command (FlameLive *self, FlameCommand command);
void flame_live_collect_async (FlameLive *self, GAsyncReadyCallback callback, gpointer user_data);
FlameProfile *flame_live_collect_finish (GAsyncResult *result);
