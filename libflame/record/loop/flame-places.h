#pragma once

#include <glib.h>

/* Finds the main thread's loop from the places at which it waits; see flame_hooks_begin_wait(). */

/* This thread's loop has made itself known in another way. Unless it @insists, a loop that is
 * beyond doubt stays watched beside it. */
void flame_places_give_way (gboolean insists);

/* At exit. */
void flame_places_finish (void);

void flame_places_init (void);
