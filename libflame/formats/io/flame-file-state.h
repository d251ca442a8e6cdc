#pragma once

#include "libflame/flame-error.h"
#include "libflame/formats/flame-format.h"

/* What reading and writing a file have in common: its name, the monitor, and the first failure. */
typedef struct
{
  char *subject; /* "Cannot read “a.json”" */
  FlameMonitor monitor;
  int permille;
  GError *error;
} FlameFileState;

/* In quotes, and fit for a terminal. */
char *flame_quote_path (const char *path);

/* Takes @subject. */
void flame_file_state_init (FlameFileState *self, char *subject, const FlameMonitor *monitor);
void flame_file_state_clear (FlameFileState *self);

/* Only the first failure counts. */
void flame_file_state_fail (FlameFileState *self, FlameError code, const char *cause);

/* Reports progress if it has changed, and notices cancelling. An @n_total of 0 means unknown.
 * These two return FALSE after a failure. */
gboolean flame_file_state_advance (FlameFileState *self, guint64 n_done, guint64 n_total);
gboolean flame_file_state_check (FlameFileState *self, GError **error);
