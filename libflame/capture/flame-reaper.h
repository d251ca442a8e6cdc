#pragma once

#include "libflame/capture/flame-session.h"

/* The reaper is a thread in the session's owner. It sleeps until a process of the session is gone,
 * and writes into that one's capture when and how it ended. Without a reaper, a death is dated at
 * the last thing that the process stored. */

/* Returns once the session has been removed, or the reaper is interrupted. */
void flame_reaper_run (FlameSession *session);
void flame_reaper_interrupt (FlameSession *session);

/* Whether the capture that is open as @fd still lacks the time of its end. */
gboolean flame_capture_lacks_end (int fd);
