#pragma once

#include "libflame/base/flame-shared.h"

FLAME_SHARED_BEGIN

/* Whether @object is the surface or the frame clock of a window that holds only a panel. For the
 * preload module, which asks on any thread. */
gboolean flame_frames_is_panel_object (gconstpointer object);

FLAME_SHARED_END
