#pragma once

#include <glib.h>

/* Accounts for the main loop's time: busy and idle periods, stalls and spins. For the thread that
 * is running the loop. Either call may come twice in a row. */

/* @may_have_slept is FALSE if the poll was told to return at once, and TRUE if it could wait. */
void flame_periods_begin_busy (gboolean may_have_slept);
void flame_periods_end_busy (void);

/* Forgets the period that is going on. */
void flame_periods_abandon (void);

/* On any thread. If the loop ran on this one, ends all that is going on. */
void flame_periods_finish (gboolean wait_for_sample);

void flame_periods_after_fork (void);
