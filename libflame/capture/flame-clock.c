/* The session's clock: the CPU's counter where it is sound, and else the kernel's clock. */

#include "libflame/capture/flame-clock.h"

#include "libflame/base/flame-units.h"

#define CALIBRATION_NS FLAME_NS_PER_MS

/* A slower counter could not be measured well enough in that time. */
#define MIN_CALIBRATION_TICKS 10000

/* By this fraction the counter may drift from the kernel's clock. Anything more is a jump. */
#define MAX_DRIFT 1e-4

gint64
flame_read_system_clock (clockid_t id)
{
  struct timespec now;

  return clock_gettime (id, &now) == 0 ? now.tv_sec * FLAME_NS_PER_S + now.tv_nsec : 0;
}

/* The kernel uses the counter only if it is steady and the same on every CPU. */
static gboolean
counter_is_sound (void)
{
  g_autofree char *source = NULL;

  return FLAME_CPU_COUNTER != 0 &&
         g_file_get_contents ("/sys/devices/system/clocksource/clocksource0/current_clocksource",
                              &source, NULL, NULL) &&
         g_str_equal (source, FLAME_CPU_CLOCK_SOURCE "\n");
}

/* Both clocks at one moment: of a few tries, the one that was interrupted least. */
static void
read_both (const FlameClock *self, guint64 *ticks, gint64 *time_ns)
{
  guint64 best = G_MAXUINT64;

  *ticks = *time_ns = 0;
  for (int i = 0; i < 4; i++)
    {
      guint64 before = flame_clock_read_counter (self);
      gint64 now_ns = flame_read_system_clock (CLOCK_MONOTONIC_RAW);
      guint64 spread = flame_clock_read_counter (self) - before;

      if (spread < best)
        {
          best = spread;
          *ticks = before + spread / 2;
          *time_ns = now_ns;
        }
    }
}

static gint64
get_lead (const FlameClock *self, guint64 ticks, gint64 time_ns)
{
  return (gint64) (ticks - flame_clock_to_ticks (self, time_ns));
}

void
flame_clock_init (FlameClock *self, gboolean scripted)
{
  guint64 first, last;
  gint64 first_ns, last_ns;

  *self = (FlameClock){ .source = FLAME_CLOCK_MONOTONIC, .ns_per_tick = 1 };
  if (scripted)
    *self =
        (FlameClock){ .source = FLAME_CLOCK_SCRIPTED, .ns_per_tick = 1, .offset = FLAME_NS_PER_S };
  if (scripted || !counter_is_sound ())
    return;

  read_both (self, &first, &first_ns);
  do
    read_both (self, &last, &last_ns);
  while (last_ns - first_ns < CALIBRATION_NS);
  if (last - first < MIN_CALIBRATION_TICKS)
    return;

  self->source = FLAME_CLOCK_COUNTER;
  self->ns_per_tick = (double) (last_ns - first_ns) / (double) (last - first);
  self->lead = get_lead (self, last, last_ns);
  self->checked_ns = last_ns;
}

void
flame_clock_check (FlameClock *self)
{
  /* With a copy of the offset, all who notice one jump at once store the same correction. */
  FlameClock copy = { .offset = FLAME_LOAD (self->offset) };
  guint64 ticks;
  gint64 now_ns, lead, change;
  double allowed_ns;

  if (self->source != FLAME_CLOCK_COUNTER)
    return;

  read_both (&copy, &ticks, &now_ns);
  lead = get_lead (self, ticks, now_ns);
  change = (gint64) ((guint64) lead - (guint64) FLAME_LOAD (self->lead));
  allowed_ns = FLAME_CLOCK_MIN_JUMP_NS +
               MAX_DRIFT * ((double) now_ns - (double) FLAME_LOAD (self->checked_ns));

  if (ABS ((double) change) * self->ns_per_tick > allowed_ns)
    FLAME_STORE (self->offset, copy.offset - change);
  else
    FLAME_STORE (self->lead, lead);
  FLAME_STORE (self->checked_ns, now_ns);
}

/* Another CPU's counter, as for a 32-bit child of a 64-bit program, follows from the kernel's
 * clock.
 */
guint64
flame_clock_read_slowly (const FlameClock *self)
{
  if (self->source == FLAME_CLOCK_MONOTONIC)
    return flame_read_system_clock (CLOCK_MONOTONIC);
  if (self->source == FLAME_CLOCK_SCRIPTED)
    return FLAME_LOAD (self->offset);
  return flame_clock_to_ticks (self, flame_read_system_clock (CLOCK_MONOTONIC_RAW)) +
         FLAME_LOAD (self->lead);
}

void
flame_clock_advance (FlameClock *self, gint64 duration_ns)
{
  FLAME_FETCH_ADD (self->offset, flame_clock_to_ticks (self, duration_ns));
}

static gint64
saturate (double value)
{
  return value >= (double) FLAME_MAX_TIME_NS ? FLAME_MAX_TIME_NS : value > 0 ? (gint64) value : 0;
}

gint64
flame_clock_to_ns (const FlameClock *self, gint64 ticks)
{
  return saturate ((double) ticks * self->ns_per_tick);
}

guint64
flame_clock_to_ticks (const FlameClock *self, gint64 duration_ns)
{
  return saturate ((double) duration_ns / self->ns_per_tick);
}
