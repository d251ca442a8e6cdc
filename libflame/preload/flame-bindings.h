#pragma once

/* The language bindings whose callbacks get scopes by the names that they have in a script. */

#include <glib.h>

/* Installs the hooks for any interpreter or binding that has been loaded since the last call. */
void flame_bindings_install (void);

/* Whether a callback at that address only leads to a script's function, which will get the scope.
 * @path is that of its library, or NULL for code that was made at run time. */
gboolean flame_bindings_will_name (const char *path, gboolean is_slot);

/* Each is given its library, once. It returns whether it will name callbacks. */
gboolean flame_pygobject_install (const char *path);
gboolean flame_gjs_install (const char *path);
