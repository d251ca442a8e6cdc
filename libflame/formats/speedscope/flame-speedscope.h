#pragma once

#include "libflame/formats/flame-format.h"

gboolean flame_speedscope_write (FlameProfile *profile,
                                 const FlameWriteOptions *options,
                                 FlameOutput *output,
                                 GError **error);
