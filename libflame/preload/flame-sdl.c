/* Stands in for the functions of SDL 2 and 3 that make a game's loop and its frames.
 *
 * A turn of the loop begins when the game has taken all its events. A frame begins when it first
 * asks for them, and ends when it is presented. Waiting that only keeps the pace is taken off the
 * frame's end: a short time in SDL_Delay(), and up to one refresh interval in the call that
 * presents.
 *
 * The versions differ in what these functions return, but not in the register that holds it. */

#include <stdlib.h>
#include <time.h>

#include "libflame/base/flame-errno.h"
#include "libflame/base/flame-units.h"
#include "libflame/capture/flame-atomic.h"
#include "libflame/preload/flame-probe.h"
#include "libflame/preload/flame-route.h"

/* More delay in one turn holds up input, whatever it is for. */
#define MAX_PACE_NS (50 * FLAME_NS_PER_MS)

#define CALLER __builtin_return_address (0)

/* Declares `next`, SDL's own function. */
#define FIND_NEXT(name)  \
  static gpointer found; \
  __typeof__ (name) *next = FLAME_LOAD (found) ?: flame_route_resolve (&found, #name, CALLER)

typedef struct
{
  guint32 format;
  int width, height, refresh_rate;
  gpointer data;
} DisplayMode2;

typedef struct
{
  guint32 display, format;
  int width, height;
  float density, refresh_rate;
} DisplayMode3;

static __thread struct
{
  guint64 start;        /* of the frame, on the probe's clock; or 0 */
  gint64 paced_ns;      /* in that frame */
  gint64 turn_paced_ns; /* in this turn */
  gint64 interval_us;
  gboolean has_taken_events; /* all of them, in that frame */
  gboolean takes_events;     /* ever */
} game;

static gint64
read_clock (clockid_t clock)
{
  struct timespec now = { 0 };

  clock_gettime (clock, &now);
  return now.tv_sec * FLAME_NS_PER_S + now.tv_nsec;
}

/* Of the first display. A program that presents has one, so asking sets no error. */
static gint64
find_interval_us (gconstpointer caller)
{
  guint32 (*get_primary) (void) = flame_route_find_optional ("SDL_GetPrimaryDisplay", caller);
  gpointer get_mode = flame_route_find_optional ("SDL_GetCurrentDisplayMode", caller);
  const DisplayMode3 *mode3 = NULL;
  DisplayMode2 mode2 = { 0 };
  double rate;

  if (get_mode != NULL && get_primary != NULL)
    mode3 = ((const DisplayMode3 *(*) (guint32)) get_mode) (get_primary ());
  else if (get_mode != NULL)
    ((int (*) (int, DisplayMode2 *)) get_mode) (0, &mode2);

  rate = mode3 != NULL ? (double) mode3->refresh_rate : mode2.refresh_rate;
  return rate >= 1 ? (gint64) (G_USEC_PER_SEC / rate) : FLAME_USUAL_REFRESH_INTERVAL_US;
}

static void
begin_frame (const FlameProbe *probe)
{
  game.start = probe->flame_hooks_now ();
  game.paced_ns = 0;
  game.has_taken_events = FALSE;
}

static void
begin_turn (const FlameProbe *probe)
{
  if (probe->flame_hooks_rest_game ())
    probe->flame_hooks_wake ();
  game.turn_paced_ns = 0;
}

/* A game may let a turn go by without drawing. */
static void
notice_events (gboolean were_all_taken)
{
  const FlameProbe *probe = flame_probe_get ();

  if (probe == NULL)
    return;

  if (game.start == 0 || !game.takes_events ||
      (game.has_taken_events && (were_all_taken || game.turn_paced_ns > 0)))
    begin_frame (probe);
  if (were_all_taken || !game.takes_events)
    begin_turn (probe);
  game.takes_events = TRUE;
  game.has_taken_events |= were_all_taken;
}

static gboolean
begin_sleep (void)
{
  return flame_probe_get () != NULL && flame_probe_get ()->flame_hooks_rest_game ();
}

static void
end_wait_for_event (gboolean is_sleep)
{
  if (!is_sleep)
    return;

  flame_probe_get ()->flame_hooks_wake ();
  begin_frame (flame_probe_get ());
  game.takes_events = TRUE;
  game.turn_paced_ns = 0;
}

/* Gives the time if it is a pause to keep the pace, and else 0. */
static gint64
begin_delay (guint64 duration_ns)
{
  if (game.interval_us == 0 || MIN (duration_ns, MAX_PACE_NS) + game.turn_paced_ns >= MAX_PACE_NS ||
      !begin_sleep ())
    return 0;
  return read_clock (CLOCK_MONOTONIC);
}

static void
end_delay (gint64 start_ns)
{
  gint64 paced_ns = read_clock (CLOCK_MONOTONIC) - start_ns;

  if (start_ns == 0)
    return;

  game.turn_paced_ns += paced_ns;
  game.paced_ns += paced_ns;
  flame_probe_get ()->flame_hooks_wake ();
}

/* Grows while the thread is off the processor. */
static gint64
read_absence (void)
{
  return read_clock (CLOCK_MONOTONIC) - read_clock (CLOCK_THREAD_CPUTIME_ID);
}

static void
end_present (gint64 absence_ns, gconstpointer caller)
{
  FLAME_KEEP_ERRNO ();
  const FlameProbe *probe = flame_probe_get ();

  if (probe == NULL)
    return;

  absence_ns = read_absence () - absence_ns;
  if (game.interval_us == 0)
    game.interval_us = find_interval_us (caller);
  probe->flame_hooks_add_present (
      game.start, game.paced_ns + CLAMP (absence_ns, 0, game.interval_us * FLAME_NS_PER_US),
      game.interval_us);
  game.start = 0;

  /* SDL itself takes the events of a game that is made of callbacks. */
  if (!game.takes_events)
    {
      begin_turn (probe);
      begin_frame (probe);
    }
}

#define DEFINE(type, name, parameters) \
  type name parameters;                \
  type name parameters

DEFINE (int, SDL_PollEvent, (gpointer event))
{
  FIND_NEXT (SDL_PollEvent);
  int result = next (event);

  notice_events ((guint8) result == 0);
  return result;
}

DEFINE (void, SDL_PumpEvents, (void) )
{
  FIND_NEXT (SDL_PumpEvents);

  next ();
  notice_events (TRUE);
}

DEFINE (void, SDL_Quit, (void) )
{
  FIND_NEXT (SDL_Quit);

  if (flame_probe_get () != NULL)
    flame_probe_get ()->flame_hooks_leave_game ();
  memset (&game, 0, sizeof game);
  next ();
}

#define DEFINE_WAIT(name, parameters, ...) \
  DEFINE (int, name, parameters)           \
  {                                        \
    FIND_NEXT (name);                      \
    gboolean is_sleep = begin_sleep ();    \
    int result = next (__VA_ARGS__);       \
                                           \
    end_wait_for_event (is_sleep);         \
    return result;                         \
  }

#define DEFINE_DELAY(name, type, unit_ns)                           \
  DEFINE (void, name, (type duration))                              \
  {                                                                 \
    FIND_NEXT (name);                                               \
    gint64 start_ns = begin_delay ((guint64) duration * (unit_ns)); \
                                                                    \
    next (duration);                                                \
    end_delay (start_ns);                                           \
  }

#define DEFINE_PRESENT(name, parameters, ...) \
  DEFINE (int, name, parameters)              \
  {                                           \
    FIND_NEXT (name);                         \
    gint64 absence_ns = read_absence ();      \
    int result = next (__VA_ARGS__);          \
                                              \
    end_present (absence_ns, CALLER);         \
    return result;                            \
  }

/* clang-format off */
DEFINE_WAIT (SDL_WaitEvent, (gpointer event), event)
DEFINE_WAIT (SDL_WaitEventTimeout, (gpointer event, int timeout_ms), event, timeout_ms)

DEFINE_DELAY (SDL_Delay, guint32, FLAME_NS_PER_MS)
DEFINE_DELAY (SDL_DelayNS, guint64, 1)
DEFINE_DELAY (SDL_DelayPrecise, guint64, 1)

DEFINE_PRESENT (SDL_GL_SwapWindow, (gpointer window), window)
DEFINE_PRESENT (SDL_RenderPresent, (gpointer renderer), renderer)
DEFINE_PRESENT (SDL_UpdateWindowSurface, (gpointer window), window)
DEFINE_PRESENT (SDL_UpdateWindowSurfaceRects, (gpointer window, gconstpointer rects, int n_rects),
                window, rects, n_rects)
/* clang-format on */
