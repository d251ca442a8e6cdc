#pragma once

#include "libflame/symbols/flame-symbols.h"

/* A module on disk, with its debug file. Either may be missing. */
typedef struct _FlameBinary FlameBinary;

/* What is known of one address so far. */
typedef struct
{
  FlameBinary *binary;
  guint64 address;
  guint64 function; /* where the function around it begins */
  GArray *symbols;  /* FlameSymbol, outermost first; empty until a resolver has a name */
} FlameLookup;

/* One source of names. The resolvers take turns, and each adds to what the earlier ones found. */
typedef struct
{
  /* Both NULL if it keeps nothing about a module. */
  gpointer (*open) (FlameBinary *binary);
  GDestroyNotify close;

  void (*resolve) (gpointer opened, FlameLookup *lookup);
} FlameResolver;

extern const FlameResolver flame_resolver_symbol_table;
extern const FlameResolver flame_resolver_dwarf;
extern const FlameResolver flame_resolver_vala;
extern const FlameResolver flame_resolver_demangler;

/* Whether it looks like a symbol of C++ or of Rust. */
static inline gboolean
flame_name_is_mangled (const char *name)
{
  return name[0] == '_' && (name[1] == 'Z' || name[1] == 'R');
}
