#pragma once

/* Tells the parked watcher when any thread of the program begins to compute. */

void flame_alarm_init (void (*notify) (void));
void flame_alarm_start (void);

/* It goes off once, when the process has used a little more CPU time. */
void flame_alarm_set (void);
