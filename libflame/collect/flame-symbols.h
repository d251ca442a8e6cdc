#pragma once

#include <glib.h>

typedef struct
{
  char *name;
  char *file; /* NULL if not known */
  guint line;
} FlameSymbol;

/* Names code from the files on this machine: a module's own symbols, and separate debug files where
 * they are installed. Never asks the network. It keeps the files open, so free it soon. */
typedef struct _FlameSymbols FlameSymbols;

FlameSymbols *flame_symbols_new (void);
void flame_symbols_free (FlameSymbols *self);

/* A FlameSymbol for the function at @address, then one for each that is inlined into the last.
 * There is always one: without a symbol, its name is "module+0x1234". */
GArray *
flame_symbols_find (FlameSymbols *self, const char *path, const char *build_id, guint64 address);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FlameSymbols, flame_symbols_free)
