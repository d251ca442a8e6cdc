#pragma once

#include "libflame/capture/flame-control.h"

/* Tells a child which session to join. */
#define FLAME_SESSION_VARIABLE "FLAME_PROFILER_SESSION"

#define FLAME_DIRECTORY_PREFIX "flame-profiler-"
#define FLAME_CONTROL_NAME "control"

/* The processes of one recording: a private directory with their control block, and a capture
 * for each. The process that made it owns it, and removes it. */
typedef struct
{
  char *directory; /* NULL if it is in private memory */
  FlameControl *control;
  gboolean stops_reaper; /* see flame_reaper_interrupt() */
} FlameSession;

/* The capture of the process that collects. It is read from memory, since it may have no file. */
typedef struct
{
  gconstpointer memory;
  guint number; /* in the session; 0 if it has no file */
} FlameOwnCapture;

/* The probe may call only those that open, free and name. The others need GLib. */

FlameSession *flame_session_new (gboolean scripted_clock, GError **error);
FlameSession *flame_session_new_private (gboolean scripted_clock);

/* NULL if it is gone, not this user's, or of another version. */
FlameSession *flame_session_open (const char *directory);

/* The same for a process that is not part of the session, and only looks at it. */
FlameSession *flame_session_visit (const char *directory);

/* Keeps the directory in place until the descriptor that this gives is closed. -1 if it is gone. */
int flame_session_hold (FlameSession *self);

/* Whether its owner has not closed it, and any of its processes is alive. */
gboolean flame_session_is_running (FlameSession *self);

/* Leaves the directory in place. */
void flame_session_free (FlameSession *self);

/* Closes it. Processes that are still running lose nothing but their reader. If it is held, the
 * last to let go of it has to call this again. */
void flame_session_remove (FlameSession *self);

/* The name of a capture holds its number in the session and its pid. */
void flame_session_name_capture (FlameSession *self, guint number, GPid pid, char path[PATH_MAX]);
gboolean flame_session_parse_capture_name (const char *name, guint *number, GPid *pid);

/* The directories of this user's sessions, be they running or left over from a crash; the newest
 * first. It removes nothing: only a new session prunes old leftovers. */
GStrv flame_session_list (void);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FlameSession, flame_session_free)
