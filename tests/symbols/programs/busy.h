#pragma once

#include <glib.h>
#include <time.h>

/* Stalls in the frame of its caller. By CPU time, so that a busy machine still takes samples. */
#define BUSY()                                                       \
  for (clock_t end = clock () + CLOCKS_PER_SEC / 8; clock () < end;) \
    for (volatile int turn = 0; turn < 200000; turn = turn + 1)      \
      {                                                              \
      }

/* Runs the loop until the timeout that was added has had its turn. */
static inline void
run_timeouts (void)
{
  while (!g_main_context_iteration (NULL, TRUE))
    ;
  g_main_context_iteration (NULL, FALSE);
}
