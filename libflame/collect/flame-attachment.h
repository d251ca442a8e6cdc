#pragma once

#include "libflame/collect/flame-programs.h"

FLAME_SHARED_BEGIN

/* Another program's recording, driven and read through its capture. Nothing here waits for that
 * program, and what it has stored outlasts it for as long as the attachment does. Any thread may
 * use it. Ref-counted. */
typedef struct _FlameAttachment FlameAttachment;

FlameAttachment *flame_attachment_new (const FlameProgram *program, GError **error);
FlameAttachment *flame_attachment_ref (FlameAttachment *self);
void flame_attachment_unref (FlameAttachment *self);

/* A word that changes with each start, stop and clear, whoever made it. */
guint64 flame_attachment_get_state (FlameAttachment *self);
gboolean flame_attachment_is_recording (FlameAttachment *self);

/* Also FALSE for the moment in which a lone process executes another program. */
gboolean flame_attachment_is_running (FlameAttachment *self);

/* These take effect at once. A start has every thread sampled, unless the program's
 * FLAME_PROFILER_SAMPLING says otherwise. */
void flame_attachment_start (FlameAttachment *self);
void flame_attachment_stop (FlameAttachment *self);
void flame_attachment_clear (FlameAttachment *self);

FlameProfile *flame_attachment_collect (FlameAttachment *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FlameAttachment, flame_attachment_unref)

FLAME_SHARED_END
