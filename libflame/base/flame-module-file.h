#pragma once

/* A module is a program or a library. This is what both the recorder, which sees it in memory, and
 * the tools, which see it on disk, need to know of one. */

#include <glib.h>
#include <sys/stat.h>

#define FLAME_BUILD_ID_LENGTH 64

/* In hexadecimal; cut to fit. */
void
flame_format_build_id (const guint8 *build_id, gsize size, char text[FLAME_BUILD_ID_LENGTH + 1]);

/* For a module with no build id: a number, never 0, that changes when its file does. */
guint32 flame_module_get_stamp (const struct stat *status);

/* Whether it is a library of the system or the toolkit, and so not for the user to mend. */
gboolean flame_module_is_system (const char *path);

/* A row of the section .eh_frame_hdr, which stripping leaves in. Both members count from the start
 * of that section. */
typedef struct
{
  gint32 start;
  gint32 unwind_rules;
} FlameFunctionRow;

/* The last function that begins at or before @offset, which counts from @section too, or NULL. */
const FlameFunctionRow *flame_find_function_row (gconstpointer section, gsize size, gint64 offset);
