#pragma once

#include <glib.h>

/* Accounts for the main loop's time. A period is one iteration's work, from the end of a poll to
 * the next sleep or poll. A stretch is one or more periods in which input got no turn, and it is a
 * stall if it is too long. These are for the thread that runs the loop; any may be repeated or left
 * out. */

void flame_periods_prepare (void); /* an iteration begins */
void flame_periods_sleep (void);   /* nothing is ready, and the loop is about to wait */
void flame_periods_wake (void);    /* the poll is over, whether or not it waited */
void flame_periods_serve (void);   /* input and frames get their turn in this period */

/* The loop has been running unseen, and this thread is in one of its callbacks. */
void flame_periods_join_late (void);

/* These are for any thread, and do nothing unless the loop last ran on it. */
void
flame_periods_leave (void); /* the loop has returned to its caller, perhaps only for a moment */
void flame_periods_notice_frame (void);

/* Ends all that is going on. @may_have_left is FALSE if the thread is known to be in the loop. */
void flame_periods_finish (gboolean may_have_left);

void flame_periods_after_fork (void);
