#pragma once

#include "libflame/record/flame-storage.h"

/* The process's names, each of which is an entry. Finding one takes no lock; adding one does. They
 * are kept in private memory as well as in the storage, since the numbers that sites remember must
 * hold in a forked child. */

typedef struct
{
  guint32 kind;
  guint32 parent;
  guint32 line;
  gconstpointer site;
  const char *name;
  const char *file;
} FlameEntry;

/* Copies the names so far into @storage, where later ones go too. */
gboolean flame_catalog_attach (FlameStorage *storage);

/* Finds or adds an entry. Gives FLAME_ENTRY_OTHER if there is no room; dynamic names leave a
 * quarter of the room to the others. */
guint32 flame_catalog_intern (const FlameEntry *entry);

const FlameStoredEntry *flame_catalog_get (guint32 id);

/* Around a fork. */
void flame_catalog_lock (void);
void flame_catalog_unlock (void);
