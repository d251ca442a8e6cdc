#pragma once

#include <glib.h>

/* Hooking the default main context makes it, and with it the descriptor that wakes it, earlier than
 * the program would have. The program may then close that descriptor, or fork and share it. */

/* Makes the context, if it is not there yet. Call it before anything of ours is added to it. */
void flame_wakeup_make (void);

/* When the loop first runs, which is when the program would have made the context: puts the
 * descriptor back if it has been closed. */
void flame_wakeup_mend (void);

/* FALSE once the program has closed it, and may have given its number to a file. */
gboolean flame_wakeup_is_intact (void);

/* Gives the child one of its own, or each loop would swallow wake-ups meant for the other. */
void flame_wakeup_after_fork (void);
