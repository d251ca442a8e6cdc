#pragma once

/* Small programs, each of which does something that a profiler could spoil or misjudge. They are
 * built twice: as `plain`, which knows nothing of the profiler, and as `linked`. */

#include <glib.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#ifdef LINKED
#include "libflame/flame.h"
#else
#define FLAME_SCOPE(name)
#endif

/* Well over the threshold for a stall. */
#define LONG_MS 120

/* Defines a scene, which main() finds by its name. It fails by an assertion. */
#define SCENE(name)         \
  void scene_##name (void); \
  void scene_##name (void)

/* What follows the scene's name on the command line, or "". */
extern const char *argument;

gint64 read_cpu_ns (void);

/* Uses that much CPU time, however busy the machine is. A macro, so that it adds no frame. */
#define COMPUTE(ms)                                                                       \
  for (gint64 end_ns = read_cpu_ns () + (gint64) (ms) *1000000; read_cpu_ns () < end_ns;) \
    for (volatile int turn = 0; turn < 50000; turn++)                                     \
  continue

void long_work (void);

/* Runs the default loop until it has called @func. */
void call_in_loop (void (*func) (void));

/* Runs it until *@is_done. */
void iterate_until (const gboolean *is_done);

/* Runs @func on a new thread, and waits for it. */
void call_on_worker (void (*func) (void));

/* Prints a line, and waits until the test writes one or closes the input. */
void meet_test (const char *line);
