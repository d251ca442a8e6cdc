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
} FlameTransfer;

/* In quotes, and fit for a terminal. */
char *flame_quote_path (const char *path);

/* Takes @subject. */
void flame_transfer_init (FlameTransfer *self, char *subject, const FlameMonitor *monitor);
void flame_transfer_clear (FlameTransfer *self);

/* Only the first failure counts. */
void flame_transfer_fail (FlameTransfer *self, FlameError code, const char *cause);

/* Reports progress if it has changed, and notices cancelling. An @n_total of 0 means unknown.
 * These two return FALSE after a failure. */
gboolean flame_transfer_advance (FlameTransfer *self, guint64 n_done, guint64 n_total);
gboolean flame_transfer_check (FlameTransfer *self, GError **error);
