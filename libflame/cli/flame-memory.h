#pragma once

/* From now on, running out of memory ends the command with a message that names @path, and with
 * FLAME_EXIT_TROUBLE. */
void flame_exit_if_memory_runs_out (const char *path);
