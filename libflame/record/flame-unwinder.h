#pragma once

#include "libflame/record/flame-layout.h"
#include "libflame/record/flame-sampler.h"

#define FLAME_MAX_STACK_DEPTH 256

typedef struct
{
  FlameStoredFrame frames[FLAME_MAX_STACK_DEPTH]; /* innermost first; module and address only */
  guint n_frames;
  gboolean is_outside_loop; /* the whole stack was read, and no main loop is on it */
} FlameStack;

/* Turns a snapshot into a stack. It reads files and the snapshot, never the program's memory, so
 * the thread may have moved on. For one thread to call. The stack is empty without libdw, and on
 * other processors than x86-64. */
void flame_unwind (const FlameSnapshot *snapshot, FlameStack *stack);

void flame_unwinder_after_fork (void);
