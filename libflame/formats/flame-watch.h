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
} FlameWatch;

/* In quotes, and fit for a terminal. */
char *flame_quote_path (const char *path);

/* Takes @subject. */
void flame_watch_init (FlameWatch *self, char *subject, const FlameMonitor *monitor);
void flame_watch_clear (FlameWatch *self);

/* Only the first failure counts. */
void flame_watch_fail (FlameWatch *self, FlameError code, const char *cause);

/* Tells the monitor, if that is news, and notices cancelling. An @n_total of 0 is not known.
 * These two return FALSE after a failure. */
gboolean flame_watch_advance (FlameWatch *self, guint64 n_done, guint64 n_total);
gboolean flame_watch_check (FlameWatch *self, GError **error);
