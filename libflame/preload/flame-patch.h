#pragma once

#include <glib.h>

/* Stores a pointer, even where the loader has made its page constant. FALSE with errno if the
 * system refuses. */
gboolean flame_patch (gpointer *place, gpointer value);
