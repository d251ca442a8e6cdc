#pragma once

#include "libflame/symbols/flame-symbols.h"

/* How much a file tells of its functions. */
typedef enum
{
  FLAME_DETAIL_NO_FILE,
  FLAME_DETAIL_EXPORTS,
  FLAME_DETAIL_SYMBOLS,
  FLAME_DETAIL_DWARF,
} FlameDetail;

/* Where the user has said that debug files are, besides the usual places. */
typedef struct
{
  GHashTable *files; /* arrays of paths, by build id */
  FlameFetchFunc fetch;
  gpointer fetch_data;
} FlameDebugPlaces;

/* A search for the file that tells most about one build. */
typedef struct
{
  const char *build_id; /* if it is empty, the file must have the checksum */
  guint32 checksum;
  const char *link;      /* the name that another file knows it by, or NULL */
  const char *linked_by; /* the path of that file */
  FlameDetail wanted;    /* the search ends with this much */

  /* The best so far. Only a file with more detail takes its place. */
  FlameDetail detail;
  struct Elf *elf;
  char *path;
} FlameDebugSearch;

/* Notes the build id of every ELF file below @directory. */
gboolean flame_debug_places_add (FlameDebugPlaces *self, const char *directory, GError **error);

void flame_debug_places_search (const FlameDebugPlaces *self, FlameDebugSearch *search);
