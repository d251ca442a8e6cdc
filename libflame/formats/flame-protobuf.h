#pragma once

#include "libflame/formats/io/flame-slice.h"

/* Telling what a file of protocol buffers is. It has no magic number, and a library can only decode
 * the whole of it, so this walks the outermost fields of its @head. */

gboolean flame_protobuf_is_pprof (FlameSlice head);
gboolean flame_protobuf_is_perfetto (FlameSlice head);
