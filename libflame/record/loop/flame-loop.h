#pragma once

#include "libflame/record/flame-runtime.h"

/* The hook in the default main context: a source that is prepared before all others, which applies
 * requests, and a poll function, which tells busy time from idle time. Neither wakes the loop. */

/* The first time of flame_loop_attach(). */
void flame_loop_open_gate (void);

/* Makes the loop begin another iteration. */
void flame_loop_wake (void);

/* If this thread ran the loop and has come out of it, what it does now is no stall. */
void flame_loop_notice_return (void);

/* Hooks the loop the first time, and gives the state, which is 0 while the profiler is off. */
static inline FlameState
flame_loop_attach (void)
{
  if (flame_runtime.control == NULL)
    return 0;
  if (G_UNLIKELY (FLAME_LOAD (flame_runtime.gate) != &flame_runtime.control->state))
    flame_loop_open_gate ();
  return flame_runtime_get_state ();
}
