#pragma once

#include <glib.h>

/* Accounts for the time of the calling thread's loop, whatever kind that is. A period is one
 * iteration's work, from the end of a poll to the next sleep or poll. A stretch is one or more
 * periods in which input got no turn, and it is a stall if it is too long. Any of these calls may
 * be repeated or left out. */

/* An iteration begins. The start-up of the process's @is_chief loop counts from its launch. */
void flame_periods_prepare (gboolean is_chief);

void flame_periods_sleep (void); /* nothing is ready, and the loop is about to wait */
void flame_periods_wake (void);  /* the poll is over, whether or not it waited */
void flame_periods_serve (void); /* input and frames get their turn in this period */

/* The same steps for a loop that is not GLib's. GLib's returns to its caller without a word, but
 * once one of these is awake, the thread is at its work until it says otherwise. */
void flame_periods_rest (void);
void flame_periods_work (void);

/* For a loop that is only inferred. While it is in doubt, readers ignore it. */
void flame_periods_doubt (gboolean is_doubtful);

/* That loop has ended at some time since it woke. If it never @counted, all of it is forgotten. Its
 * last period counts only as far as samples @show_loop on the stack. */
void flame_periods_end_unseen (gboolean counted, gboolean show_loop);

/* The loop has been running unseen, and this thread is in one of its callbacks. */
void flame_periods_join_late (void);

/* GLib's loop has returned to its caller, perhaps only for a moment. */
void flame_periods_leave (void);

/* This thread now runs a context that the thread @former ran last, or 0. Returns its own number. */
guint flame_periods_take_over (guint former);

/* A frame has ended. */
void flame_periods_notice_frame (void);

/* Ends all that is going on. @may_have_left is FALSE if the thread is known to be in the loop. */
void flame_periods_finish (gboolean may_have_left);

/* The same, if the thread is outside GLib's callbacks and no other loop is at work on it. */
void flame_periods_notice_return (void);
