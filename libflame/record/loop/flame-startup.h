#pragma once

#include "libflame/record/scopes/flame-recorder.h"

/* The start-up lasts from launch to the end of the first frame or, with no frames, to the loop's
 * first iteration. It is measured only if one recording has run all that time. For the loop's
 * thread. */

/* Whether the loop has yet to run. Any thread may ask. */
gboolean flame_startup_is_before_loop (void);

/* An iteration begins. @recorder is NULL if that is not being recorded, or others went unseen. */
void flame_startup_reach_loop (FlameRecorder *recorder);

/* A frame ends. Returns TRUE if it ends the start-up, which then takes the place of all stalls. */
gboolean flame_startup_reach_frame (FlameRecorder *recorder);

/* These scopes are about to be forgotten, and may belong to the start-up. */
void flame_startup_keep_scopes (const FlameLongScopes *scopes);

void flame_startup_after_fork (void);
