#pragma once

#include <signal.h>

#include "libflame/record/stacks/flame-scripts.h"

/* Where there are no perf events, a timer on a thread's CPU time sends it this signal, and the
 * handler takes a snapshot. The kernel raises it only on the way back to user space, so no system
 * call is interrupted; and it is ignored by default, so a stray one does no harm. */
#define FLAME_TIMER_SIGNAL SIGURG

/* It must not move while it is open. All zeros is a closed one. */
typedef struct
{
  int state; /* publishes the snapshot */
  timer_t id;
  FlameRecorder *recorder;
  guint8 *copy; /* stays when it is closed */
  FlameScripts scripts;
  FlameSnapshot snapshot;
} FlameTimer;

/* @notify is called in the handler when there is a snapshot. */
void flame_timers_init (void (*notify) (void));
void flame_timers_after_fork (void);

gboolean flame_timer_open (FlameTimer *self, FlameRecorder *recorder, GPid tid, clockid_t clock);
void flame_timer_close (FlameTimer *self);

/* Asks for one snapshot, unless the program has the signal for itself. It must not be blocked. */
gboolean flame_timer_arm (FlameTimer *self, gint64 period_ns);
void flame_timer_disarm (FlameTimer *self);

/* Whether the handler has begun a snapshot. It may not be ready to be taken yet. */
gboolean flame_timer_has_fired (FlameTimer *self);

/* The snapshot, once, or NULL. It holds until the timer is armed again. @cpu_ns is the thread's. */
const FlameSnapshot *flame_timer_take (FlameTimer *self, gint64 cpu_ns);
