#pragma once

#include <glib.h>

/* The one way from an address to names. It uses the files on this machine: a module's own symbols,
 * and separate debug files where they are installed. It never asks the network. */

typedef struct
{
  char *name;
  char *file; /* NULL if not known */
  guint line;
  gboolean is_system; /* of a system library or one of its headers, and not the application's */
} FlameSymbol;

/* It keeps the modules' files in memory, so free it soon. */
typedef struct _FlameSymbols FlameSymbols;

FlameSymbols *flame_symbols_new (void);
void flame_symbols_free (FlameSymbols *self);

/* A FlameSymbol for the function at @address, then one for each that is inlined into the last.
 * There is always one: where no name is known, it is called "module+0x1234". */
GArray *
flame_symbols_find (FlameSymbols *self, const char *path, const char *build_id, guint64 address);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FlameSymbols, flame_symbols_free)
