#pragma once

#include "libflame/record/flame-session.h"

/* A thread in the session's owner that sleeps until a process of the session is gone, and writes
 * into its storage when and how. Without it, a death is dated at the last sign of life. */
void flame_reaper_start (FlameSession *session);

/* Whether this process has one that is at work. */
gboolean flame_reaper_is_watching (void);
