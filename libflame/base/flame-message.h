#pragma once

#include "libflame/base/flame-shared.h"

FLAME_SHARED_BEGIN

/* Prints "flame-profiler: " and a line on standard error. Unlike g_warning(), it cannot end the
 * application, through G_DEBUG or SIGPIPE; it keeps errno, and is safe in a forked child. */
void flame_message (const char *format, ...) G_GNUC_PRINTF (1, 2);

FLAME_SHARED_END
