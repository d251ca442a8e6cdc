#pragma once

#include <glib.h>

#include <libflame/flame-version.h>

G_BEGIN_DECLS

/**
 * FLAME_ERROR:
 *
 * The domain of errors in loading and saving profiles.
 */
#define FLAME_ERROR (flame_error_quark ())

/**
 * FlameError:
 * @FLAME_ERROR_IO: a file could not be read or written
 * @FLAME_ERROR_UNKNOWN_FORMAT: the content or the file name is of no known format
 * @FLAME_ERROR_INVALID: a file is damaged, or a value makes no sense
 * @FLAME_ERROR_TOO_NEW: the file was written by a later version
 * @FLAME_ERROR_TOO_LARGE: the input is past a limit on size or nesting
 * @FLAME_ERROR_UNSUPPORTED: this needs a feature, a program or data that is missing
 *
 * The codes of errors in the %FLAME_ERROR domain.
 */
typedef enum
{
  FLAME_ERROR_IO,
  FLAME_ERROR_UNKNOWN_FORMAT,
  FLAME_ERROR_INVALID,
  FLAME_ERROR_TOO_NEW,
  FLAME_ERROR_TOO_LARGE,
  FLAME_ERROR_UNSUPPORTED,
} FlameError;

FLAME_AVAILABLE_IN_ALL
GQuark flame_error_quark (void);

G_END_DECLS
