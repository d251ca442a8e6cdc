#pragma once

/* All that depends on the CPU. Each has one file here, and flame-cpu-other.h explains what such a
 * file defines. */

#include <glib.h>
#include <signal.h>
#include <string.h>

#if defined(__x86_64__) && defined(__LP64__)
#include "libflame/cpu/flame-cpu-x86-64.h"
#elif defined(__AARCH64EL__) && defined(__LP64__)
#include "libflame/cpu/flame-cpu-arm64.h"
#else
#include "libflame/cpu/flame-cpu-other.h"
#endif

#define FLAME_HAVE_LINK_REGISTER (FLAME_REGISTER_LINK != FLAME_REGISTER_CODE)
