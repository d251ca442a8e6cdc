#pragma once

#include <errno.h>

static inline void
flame_errno_restore (const int *saved)
{
  errno = *saved;
}

/* Puts errno back when the block is left: the application may be about to read it. */
#define FLAME_KEEP_ERRNO() \
  __attribute__ ((cleanup (flame_errno_restore), unused)) const int kept_errno = errno
