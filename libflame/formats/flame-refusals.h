#pragma once

#include "libflame/formats/io/flame-input.h"

/* If @input is in a format that is known but not read, fails it with that format's name and the way
 * out, and returns TRUE. */
gboolean flame_input_refuse_known (FlameInput *input);
