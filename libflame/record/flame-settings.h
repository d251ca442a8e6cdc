#pragma once

#include <glib.h>

typedef struct
{
  gboolean record_from_launch;
  const char *output_path; /* as in the environment, or NULL */
  gint64 min_duration_ns;
  gint64 buffer_size;
  gint64 stall_ns;
  gint64 sampling; /* FLAME_SAMPLING_OFF, FLAME_SAMPLING_STALLS or a rate */
  gboolean is_sampling_set;
  gboolean automatic_scopes;
  gboolean cpu_time;
  gboolean scripted_clock; /* for tests; no variable sets it */
} FlameSettings;

#define FLAME_SETTINGS_DEFAULT                                                 \
  {                                                                            \
    .min_duration_ns = 1000000, .buffer_size = 64 << 20, .stall_ns = 50000000, \
    .automatic_scopes = TRUE                                                   \
  }

/* Reads the environment. Returns FALSE if the profiler is off. */
gboolean flame_settings_read (FlameSettings *self);
