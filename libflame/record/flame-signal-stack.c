/* The stacks on which threads handle the sampling signal. */

#include "libflame/record/flame-signal-stack.h"

#include <signal.h>

#include "libflame/capture/flame-mapping.h"
#include "libflame/record/flame-sandbox.h"

/* Ample, since any handler of the program's that asks for such a stack gets this one. */
#define STACK_SIZE ((gsize) 256 * 1024)

void
flame_signal_stack_install (gpointer *memory)
{
  stack_t present;

  if (flame_sandbox_allows_perf () || flame_sandbox_has_grown () ||
      sigaltstack (NULL, &present) != 0 || (present.ss_flags & SS_DISABLE) == 0)
    return;

  if (*memory != NULL || (*memory = flame_map_private (STACK_SIZE)) != NULL)
    sigaltstack (&(stack_t){ .ss_sp = *memory, .ss_size = STACK_SIZE }, NULL);
}

void
flame_signal_stack_remove (gpointer memory)
{
  stack_t present;

  if (memory != NULL && sigaltstack (NULL, &present) == 0 && present.ss_sp == memory)
    sigaltstack (&(stack_t){ .ss_flags = SS_DISABLE }, NULL);
}
