#include "libflame/flame-error.h"

/**
 * flame_error_quark:
 *
 * Gets the domain of errors in loading and saving profiles.
 *
 * Returns: the quark of %FLAME_ERROR
 */
G_DEFINE_QUARK (flame - error - quark, flame_error)
