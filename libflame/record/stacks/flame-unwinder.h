#pragma once

#include "libflame/capture/flame-capture.h"
#include "libflame/record/stacks/flame-snapshot.h"

#define FLAME_MAX_STACK_DEPTH 512

typedef struct
{
  /* Innermost first; module and address only. Where callers are missing, the last is a marker. */
  FlameStoredFrame frames[FLAME_MAX_STACK_DEPTH + 1];
  guintptr stack_pointers[FLAME_MAX_STACK_DEPTH]; /* in each of those */
  guint n_frames;
  guint n_outer; /* of the function in which the scope began, and its callers; or 0 */
  gboolean is_after_system_call; /* the thread had just come back from one */
  gboolean is_outside_loop;      /* the whole stack was read, and no main loop is on it */
} FlameBacktrace;

/* Turns a snapshot into frames. The thread may have moved on: of the program's memory, this reads
 * only the loaded modules. It allocates nothing. For one thread to call. */
void flame_unwind (const FlameSnapshot *snapshot, FlameBacktrace *backtrace);
