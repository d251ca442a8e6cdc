#pragma once

#include "libflame/base/flame-shared.h"

FLAME_SHARED_BEGIN

/* From now on, Ctrl+Shift+F12 opens the panel from any window. For the preload module, which
 * calls it once. */
void flame_shortcut_install (void);

FLAME_SHARED_END
