#pragma once

#include <gio/gio.h>

#include "libflame/analysis/flame-table.h"

FLAME_SHARED_BEGIN

/* Called on the thread that does the work. @fraction is from 0 to 1, or negative if not known. */
typedef void (*FlameProgressFunc) (double fraction, gpointer user_data);

/* Lets a caller follow and cancel long work. Any member may be NULL, and so may a pointer to it. */
typedef struct
{
  GCancellable *cancellable;
  FlameProgressFunc progress;
  gpointer progress_data;
} FlameMonitor;

typedef struct
{
  double prune_percent; /* call graphs leave out what has a smaller share of the total time */
  const char *filter;   /* tables have only the names that match; may be NULL */
  FlameColumn sort;
  guint limit; /* on a table's rows; 0 is none */
  gboolean color;
} FlameWriteOptions;

#define FLAME_WRITE_OPTIONS_INIT                   \
  {                                                \
    .prune_percent = 5, .sort = FLAME_COLUMN_TOTAL \
  }

typedef struct _FlameInput FlameInput;
typedef struct _FlameOutput FlameOutput;

typedef struct
{
  const char *id;          /* as in --to */
  const char *title;       /* for people; not yet translated */
  const char *suffixes[3]; /* the usual one first; ends with NULL */

  /* Both NULL if the format is only written. */
  gboolean (*detect) (FlameInput *input);
  FlameProfile *(*read) (FlameInput *input, GError **error);

  /* NULL if the format is only read. @output keeps the first failure for the caller; see
   * flame_output_fail(). */
  void (*write) (FlameProfile *profile, const FlameWriteOptions *options, FlameOutput *output);

  /* What someone who exports @profile must be told, or NULL. The function may be NULL too. */
  char *(*find_caveat) (FlameProfile *profile);
} FlameFormat;

/* The formats that can be written. Ends with NULL. */
const FlameFormat *const *flame_format_list (void);

/* If there is no such format, the error lists the known ones. */
const FlameFormat *flame_format_for_id (const char *id, GError **error);
const FlameFormat *flame_format_for_path (const char *path, GError **error);

/* Here, the path "-" is standard input or output. Cancelling gives G_IO_ERROR_CANCELLED.
 * A NULL @format is the one that @path implies; NULL @options are the defaults. */
FlameProfile *flame_profile_read (const char *path, const FlameMonitor *monitor, GError **error);
gboolean flame_profile_write (FlameProfile *self,
                              const char *path,
                              const FlameFormat *format,
                              const FlameWriteOptions *options,
                              const FlameMonitor *monitor,
                              GError **error);

FLAME_SHARED_END
