#pragma once

#include <glib.h>
#include <time.h>

#include "libflame/capture/flame-atomic.h"
#include "libflame/cpu/flame-cpu.h"

#define FLAME_CLOCK_MIN_JUMP_NS 100000000

typedef enum
{
  FLAME_CLOCK_MONOTONIC,
  FLAME_CLOCK_SCRIPTED, /* stands still, but for flame_clock_advance() */

  /* This CPU's counter. Any other number after the two above is that of another kind of CPU. */
  FLAME_CLOCK_COUNTER = FLAME_CLOCK_SCRIPTED + 1 + FLAME_CPU_COUNTER,
} FlameClockSource;

/* One for all processes of a recording. It counts ticks, is never 0, and does not count the time
 * for which the machine is suspended. */
typedef struct
{
  FLAME_ALIGNED guint64 offset; /* added to the source's reading */
  guint64 source;
  double ns_per_tick;

  /* How far it was ahead of the kernel's clock, and when that was last looked at. */
  gint64 lead;
  gint64 checked_ns;
} FlameClock;

/* Takes a millisecond, to measure the counter. */
void flame_clock_init (FlameClock *self, gboolean scripted);

/* The counter may run on or start again while the machine sleeps. This takes such a jump out: call
 * it, and read the clock again, on seeing time go back or a long way forward. */
void flame_clock_check (FlameClock *self);

void flame_clock_advance (FlameClock *self, gint64 duration_ns);

/* Both saturate at FLAME_MAX_TIME_NS, and give 0 for anything negative. */
gint64 flame_clock_to_ns (const FlameClock *self, gint64 ticks);
guint64 flame_clock_to_ticks (const FlameClock *self, gint64 duration_ns);

/* 0 if there is no such clock, as for a thread that has ended. */
gint64 flame_read_system_clock (clockid_t id);

/* Only if the source is the counter. */
static inline guint64
flame_clock_read_counter (const FlameClock *self)
{
  return flame_cpu_read_counter () + FLAME_LOAD (self->offset);
}

guint64 flame_clock_read_slowly (const FlameClock *self);

static inline guint64
flame_clock_read (const FlameClock *self)
{
  return G_LIKELY (self->source == FLAME_CLOCK_COUNTER) ? flame_clock_read_counter (self)
                                                        : flame_clock_read_slowly (self);
}
