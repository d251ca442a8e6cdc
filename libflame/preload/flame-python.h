#pragma once

#include <glib.h>

/* Has the recorder sample the stacks of the process's Python, if it has one. Gives whether it has
 * one of a version that is known. Uses libc alone. */
gboolean flame_python_install (void);

/* These are for a thread that may use the interpreter, and holds a reference to the object. */
gconstpointer flame_python_get_type (gconstpointer object);
const char *flame_python_get_type_name (gconstpointer type);

/* The catalog's entry for a code object, or 0. Only while recording. */
guint32 flame_python_name_code (gconstpointer code);
