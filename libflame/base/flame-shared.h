#pragma once

#include <glib.h>

/* Symbols are hidden by default. Those declared between these two are exported under the version
 * FLAME_PRIVATE, for the command, the panel and the preload module. They are no public API. */
#define FLAME_SHARED_BEGIN _Pragma ("GCC visibility push(default)")
#define FLAME_SHARED_END _Pragma ("GCC visibility pop")
