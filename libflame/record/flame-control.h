#pragma once

#include "libflame/record/flame-clock.h"

#define FLAME_N_STOPS 256

/* All that a scope needs to know, in one word. The lower half is the generation, which every
 * start, stop and clear moves on, and which is odd while recording. The upper half is the epoch:
 * the generation that the last clear began. Whatever bears another epoch has been cleared. */
typedef guint64 FlameState;

/* What the processes of one recording share. Nobody ever waits for it. */
typedef struct
{
  FlameState state; /* releases the origin and the stops */
  FlameClock clock;
  guint64 magic;

  guint64 origin;   /* when this epoch's recording began */
  gint64 origin_us; /* the same, since 1970 */
  guint64 stops[FLAME_N_STOPS];

  gint64 created_us;
  gint32 owner_pid;
  gint32 main_pid;       /* the owner, or the command that it launched */
  guint64 main_ended_at; /* releases the status; only a launcher sets them */
  gint32 main_status;
  guint32 is_closed;
  guint32 n_joined;
  guint32 n_removed;
  guint32 n_refused;
} FlameControl;

static inline gboolean
flame_state_is_recording (FlameState state)
{
  return (state & 1) != 0;
}

static inline guint32
flame_state_get_epoch (FlameState state)
{
  return state >> 32;
}

/* Whether there has been a start since the last clear. */
static inline gboolean
flame_state_has_begun (FlameState state)
{
  return flame_state_is_recording (state) || (guint32) state != flame_state_get_epoch (state);
}

void flame_control_init (FlameControl *self, gboolean scripted_clock);
gboolean flame_control_is_valid (const FlameControl *self);

void flame_control_start (FlameControl *self);
void flame_control_stop (FlameControl *self);
void flame_control_clear (FlameControl *self);

/* When the recording that ran in @state, or that was last stopped before it, was stopped. */
guint64 flame_control_get_stop (const FlameControl *self, FlameState state);
