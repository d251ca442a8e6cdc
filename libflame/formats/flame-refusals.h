#pragma once

#include "libflame/formats/io/flame-input.h"

/* Here, since a build without that format still knows it. */
#define FLAME_SYSPROF_MAGIC "\x5e\x97\xca\xfd"

/* If @input is in a format that is known but not read, fails it with that format's name and the way
 * out, and returns TRUE. */
gboolean flame_input_refuse_known (FlameInput *input);
