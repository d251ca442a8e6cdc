#pragma once

#include "libflame/cli/flame-command.h"

void flame_add_shared_options (GOptionContext *context, FlameCommandFlags flags);

/* The text of --filter, or NULL. */
const char *flame_get_filter (void);

/* Shows progress, prints the warnings, and applies --source, --thread, --range, --clock and --show.
 */
FlameProfile *flame_read_profile (const char *path, GError **error);

/* Shows progress, and applies --filter. @format and @options may be NULL. */
gboolean flame_write_profile (FlameProfile *profile,
                              const char *path,
                              const FlameFormat *format,
                              const FlameWriteOptions *options,
                              GError **error);
