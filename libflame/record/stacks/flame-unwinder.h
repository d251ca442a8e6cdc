#pragma once

#include "libflame/capture/flame-capture.h"
#include "libflame/record/stacks/flame-sampler.h"

typedef struct
{
  FlameStoredFrame frames[FLAME_MAX_STACK_DEPTH]; /* innermost first; module and address only */
  guint n_frames;
  gboolean is_outside_loop; /* the whole stack was read, and no main loop is on it */
} FlameBacktrace;

/* Call it before the first flame_unwind(), on a thread of the program. */
void flame_unwinder_init (void);

/* Turns a snapshot into frames. The thread may have moved on: of the program's memory, this reads
 * only the loaded modules. It allocates nothing. For one thread to call. */
void flame_unwind (const FlameSnapshot *snapshot, FlameBacktrace *backtrace);
