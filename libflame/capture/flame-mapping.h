#pragma once

#include <glib.h>

/* These return NULL or FALSE with errno set, and keep no descriptor: a program may close them all.
 * A mapped file has a shared lock on it for as long as the mapping lasts, which is how others tell
 * that its process is alive. */

/* A new file of zeros. No page of it may be touched before it is reserved. */
gpointer flame_map_new_file (const char *path, gsize size);
gpointer flame_map_file (const char *path, gsize size);
gpointer flame_map_private (gsize size);

/* Takes no lock, so that those who look for a living process do not see this one. */
gpointer flame_map_file_unseen (const char *path, gsize size);

/* Gets the pages ready, and fails where touching them would raise SIGBUS, as on a full disk.
 * Nothing in the range may be in use yet. */
gboolean flame_reserve (gpointer start, gsize size);

gboolean flame_file_is_mapped (int fd);
