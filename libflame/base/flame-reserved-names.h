#pragma once

/* The names and prefixes that the profiler gives to scopes by itself. */

#define FLAME_NAME_OTHER "(other)"
#define FLAME_NAME_PROFILER "(profiler)"
#define FLAME_NAME_UNNAMED "(unnamed)"
#define FLAME_PREFIX_SLOT "[SLOT] "
#define FLAME_PREFIX_SIGNAL "[SIG] "
