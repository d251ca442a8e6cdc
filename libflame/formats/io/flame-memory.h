#pragma once

#include "libflame/base/flame-shared.h"

FLAME_SHARED_BEGIN

/* From now on, running out of memory ends the process with a message that names @path, and with
 * @status. Only for this project's own programs. */
void flame_exit_if_memory_runs_out (const char *path, int status);

FLAME_SHARED_END
