#pragma once

#include "libflame/record/scopes/flame-recorder.h"

/* A loop spins while some source is always ready and does nearly nothing. All zeros is no spin. */
typedef struct
{
  guint64 start;
  guint64 end; /* of its last streak */
  gint64 start_cpu_ns;
  gint64 end_cpu_ns;
  guint64 n_periods;
  guint64 wasted; /* the time in its streaks */
  guint64 logged_until;
  guint32 path; /* of the source that spins, or 0 */

  guint n_tiny;   /* periods in a row */
  guint n_others; /* periods since the last streak */
  guint64 streak_start;
  long n_sleeps; /* the thread's, when it last did other work */
} FlameSpin;

/* Takes each period as it ends. Returns whether the loop is in a streak of tiny ones. */
gboolean flame_spin_add (FlameSpin *self,
                         FlameRecorder *recorder,
                         guint64 start,
                         guint64 end,
                         gint64 cpu_ns);

/* Time has passed between two periods, in which the loop either slept or had no processor. */
void flame_spin_notice_pause (FlameSpin *self, FlameRecorder *recorder);

void flame_spin_end (FlameSpin *self, FlameRecorder *recorder);
