#pragma once

/* Tells the parked watcher when any thread of the program begins to compute. */

void flame_alarm_init (void);
void flame_alarm_start (void (*notify) (void));

/* It goes off once, when the process has used a little more CPU time. */
void flame_alarm_set (void);
