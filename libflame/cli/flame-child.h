#pragma once

/* Runs a command as if this process were not there: it gets the same descriptors and the same
 * handling of signals, and every signal that was meant for it. */

#include "libflame/collect/flame-launch.h"

/* The part of the run to record. */
typedef struct
{
  gint64 delay_ns;
  gint64 duration_ns; /* 0 for all the rest */

  /* Called if the duration is over before the command is. */
  void (*on_over) (gpointer user_data);
  gpointer user_data;

  /* The outcome. */
  gboolean has_begun;
  gboolean is_over;
} FlameWindow;

/* Starts @command in the session of @launch, with the preload library if there is one, and waits.
 * Takes @environment, and adds to it what the profiler needs. With no @window, records nothing.
 *
 * Returns the status that a shell would give; sets @error if the command could not be started.
 * Signals that end a process stay blocked afterwards, so that none cuts a save short. */
int flame_child_run (FlameLaunch *launch,
                     char **command,
                     GStrv environment,
                     FlameWindow *window,
                     GError **error);

/* The option that both `record` and `run` have. Check it before anything else is done. */
extern char *flame_child_sampling;

#define FLAME_SAMPLING_OPTION                                                         \
  {                                                                                   \
    "sampling", 0, 0, G_OPTION_ARG_FILENAME, &flame_child_sampling,                   \
        "How often to sample every thread, or off or stalls; 1kHz by default", "RATE" \
  }

gboolean flame_child_check_sampling (GError **error);
