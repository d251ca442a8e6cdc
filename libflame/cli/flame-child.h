#pragma once

/* Runs a command as if this process were not there: it gets the same descriptors and the same
 * handling of signals, and every signal that was meant for it. */

#include "libflame/collect/flame-launch.h"

/* Starts @command in the session of @launch, with the preload library if there is one, and waits.
 * Takes @environment, and adds to it what the profiler needs.
 *
 * Returns the status that a shell would give; sets @error if the command could not be started.
 * Signals that end a process stay blocked afterwards, so that none cuts a save short. */
int flame_child_run (FlameLaunch *launch, char **command, GStrv environment, GError **error);

/* The option that both `record` and `run` have. Check it before anything else is done. */
extern char *flame_child_sampling;

#define FLAME_SAMPLING_OPTION                                                         \
  {                                                                                   \
    "sampling", 0, 0, G_OPTION_ARG_FILENAME, &flame_child_sampling,                   \
        "How often to sample every thread, or off or stalls; 1kHz by default", "RATE" \
  }

gboolean flame_child_check_sampling (GError **error);
