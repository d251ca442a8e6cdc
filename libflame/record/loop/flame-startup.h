#pragma once

#include "libflame/record/scopes/flame-recorder.h"

/* A loop's start-up lasts to the end of its first frame or, with no frames, to its first iteration.
 * It begins at the launch for the main thread's loop and GLib's default one, and for any other with
 * its thread. It is measured only if one recording has run since the launch. All zeros at first. */
typedef struct
{
  enum
  {
    FLAME_BEFORE_LOOP,
    FLAME_BEFORE_FRAME,
    FLAME_STARTED,
  } phase;
  guint64 start;
  FlameLongScopes kept;
} FlameStartup;

/* Whether the main thread is in a start-up that is being measured. Any thread may ask. */
gboolean flame_startup_is_before_loop (void);

/* The rest are for the loop's thread. */

/* The first iteration begins. */
void flame_startup_reach_loop (FlameStartup *self, FlameRecorder *recorder, gboolean is_chief);

/* What was taken for the loop was none. */
void flame_startup_resume (FlameStartup *self);

/* The first iterations went unseen. */
void flame_startup_give_up (FlameStartup *self);

/* A frame ends. Returns TRUE if it ends the start-up, which then takes the place of all stalls. */
gboolean flame_startup_reach_frame (FlameStartup *self, FlameRecorder *recorder);

/* Empties the recorder's long scopes, and keeps those that belong to the start-up. */
void flame_startup_take_scopes (FlameStartup *self, FlameRecorder *recorder);

void flame_startup_after_fork (void);
