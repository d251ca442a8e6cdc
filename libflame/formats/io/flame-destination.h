#pragma once

#include <glib.h>

/* Where a FlameOutput's bytes go. A regular file is replaced in one step, once it is whole; a pipe
 * or a device is written to as it is. */
typedef struct
{
  int fd;

  /*< private >*/
  char *target;    /* the file to replace; NULL when writing straight through */
  char *temporary; /* NULL for as long as the new file has no name */
  gboolean replaces;
} FlameDestination;

/* These return 0 or an errno. Clear @self whatever they return. */
int flame_destination_open (FlameDestination *self, const char *path);
int flame_destination_commit (FlameDestination *self);

/* Leaves nothing behind of what was not committed. */
void flame_destination_clear (FlameDestination *self);
