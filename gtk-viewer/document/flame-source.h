#pragma once

#include <gio/gio.h>

#include "libflame/analysis/flame-line-shares.h"

#define FLAME_MAX_SOURCE_SIZE (8 << 20)

/* The source file of a function or a scope, as it is on this machine now. */
typedef struct
{
  char *path;       /* absolute */
  GPtrArray *lines; /* valid UTF-8, without tabs */
  char *warning;    /* why it may not be what the program was built from; or NULL */
} FlameSource;

/* Reads the file of @label or, if it is not NULL, @path in its place. It may block. */
FlameSource *flame_source_read (FlameProfile *profile,
                                const FlameLabel *label,
                                const char *path,
                                GError **error);
void flame_source_free (FlameSource *self);

/* Opens @path in the user's editor for plain text, at @line if that editor is known to take one.
 * It may block. */
gboolean flame_source_edit (const char *path, guint line, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FlameSource, flame_source_free)
