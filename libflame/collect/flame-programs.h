#pragma once

/* Finding this user's programs that have the profiler on, and what crashed ones have left. */

#include "libflame/base/flame-shared.h"
#include "libflame/flame-profile.h"

FLAME_SHARED_BEGIN

/* A session, as it was when it was found. */
typedef struct
{
  char *directory;
  char *name; /* valid UTF-8; empty if not known */
  GPid pid;
  gint64 started_us; /* since 1970 */
  gboolean is_running;
  gboolean is_recording;
  gboolean has_capture;
} FlameProgram;

void flame_program_free (FlameProgram *self);

/* Those that are running or have stored something, the one that began last first. */
GPtrArray *flame_programs_list (void);

/* The one that the process @pid is or was a part of. */
FlameProgram *flame_program_find (GPid pid, GError **error);

/* What the program with @pid has stored, be it dead or running; with 0, the one that began last. */
FlameProfile *flame_recover (GPid pid, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FlameProgram, flame_program_free)

FLAME_SHARED_END
