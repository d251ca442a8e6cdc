#pragma once

#include "libflame/model/flame-profile-private.h"

/* Printable lines about the @limit worst stalls, or all if that is 0; or why there are none. */
char *flame_format_stall_list (FlameProfile *profile, guint limit);
