#pragma once

/* Where an address lies among the loaded programs and libraries. Uses libc alone. */

#include <glib.h>

typedef struct
{
  const char *path; /* empty for the program itself; lasts while the library stays loaded */
  guintptr start;   /* of the segment that holds the address */
  guintptr end;
  int protection; /* of the address's page, as for mprotect() */
} FlameSegment;

/* FALSE for the heap, stacks and code that was made at run time. */
gboolean flame_segment_find (gconstpointer address, FlameSegment *segment);

/* Whether @address lies in one of the profiler's own libraries. */
gboolean flame_segment_is_ours (gconstpointer address);

/* Loads the library at the relative path @name from the directory of the one that holds @address,
 * with links resolved. After a failure, dlerror() tells why if the directory was found. */
void *flame_segment_open_beside (gconstpointer address, const char *name);
