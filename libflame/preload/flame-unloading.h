#pragma once

#include <glib.h>

/* The stub calls this, if it is set, before and after each dlclose(). It is the stub's variable, so
 * to the hooks its address is NULL where they were loaded in another way. */
extern __attribute__ ((weak,
                       visibility ("default"))) void (*flame_preload_on_unload) (gboolean is_over);
