#pragma once

#include "libflame/capture/flame-control.h"

/* Tells a child which session to join. */
#define FLAME_SESSION_VARIABLE "FLAME_PROFILER_SESSION"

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

FlameSession *flame_session_new (gboolean scripted_clock, GError **error);
FlameSession *flame_session_new_private (gboolean scripted_clock);

/* NULL if it is gone, not this user's, or of another version. */
FlameSession *flame_session_open (const char *directory);

/* Leaves the directory in place. */
void flame_session_free (FlameSession *self);

/* Processes that are still running lose nothing but their reader. */
void flame_session_remove (FlameSession *self);

/* The name of a capture holds its number in the session and its pid. */
char *flame_session_name_capture (FlameSession *self, guint number, GPid pid);
gboolean flame_session_parse_capture_name (const char *name, guint *number, GPid *pid);

/* The directories of this user's sessions that have something stored, be they running or left over
 * from a crash; the newest first. It removes nothing: only a new session prunes old leftovers. */
GStrv flame_session_list (void);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FlameSession, flame_session_free)
