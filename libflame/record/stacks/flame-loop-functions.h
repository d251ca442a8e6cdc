#pragma once

#include <glib.h>

/* The functions of which one is on the stack for as long as a loop that we know is at work. */

/* At launch, and when the program has got its GLib. */
void flame_loop_functions_find (void);

gboolean flame_loop_functions_contain (guintptr function);

/* Whether the program has one of a loop other than GLib's. */
gboolean flame_loop_functions_have_others (void);
