#pragma once

#include "libflame/symbols/flame-symbols.h"

FLAME_SHARED_BEGIN

/* A copy of @self in which the functions that lacked a name or a location have what @symbols knows.
 * No name is lost. @n_improved is set to the number of labels that have gained something. */
FlameProfile *
flame_profile_symbolize (FlameProfile *self, FlameSymbols *symbols, guint *n_improved);

FLAME_SHARED_END
