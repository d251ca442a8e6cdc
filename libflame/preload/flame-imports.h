#pragma once

#include <glib.h>

/* The path of the first loaded library whose file's name begins with @prefix, or NULL. */
char *flame_imports_find_library (const char *prefix);

/* Changes where the library at @path, and no other, finds a function. FALSE if it does not call
 * that function, or its table cannot be written. */
gboolean flame_imports_replace (const char *path, const char *name, gpointer stand_in);
