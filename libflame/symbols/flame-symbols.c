/* The chain of resolvers, and what each has opened of each module. */

#include "libflame/symbols/flame-symbols.h"

#include "flame-config.h"
#include "libflame/base/flame-module-file.h"
#include "libflame/symbols/flame-resolver.h"

#if FLAME_HAVE_LIBDW
#include "libflame/symbols/flame-binary.h"

static const FlameResolver *const resolvers[] = {
  &flame_resolver_symbol_table,
  &flame_resolver_dwarf,
  &flame_resolver_demangler,
  NULL,
};
#else
static const FlameResolver *const resolvers[] = { NULL };
#define flame_binary_new(path, build_id) NULL
#define flame_binary_free(binary)
#endif

typedef struct
{
  FlameBinary *binary;
  gpointer opened[G_N_ELEMENTS (resolvers)];
} Module;

struct _FlameSymbols
{
  GHashTable *modules; /* by build id and path */
};

static void
symbol_clear (gpointer data)
{
  FlameSymbol *symbol = data;

  g_free (symbol->name);
  g_free (symbol->file);
}

static void
module_free (gpointer data)
{
  Module *module = data;

  for (guint i = 0; resolvers[i] != NULL; i++)
    if (module->opened[i] != NULL)
      resolvers[i]->close (module->opened[i]);
  flame_binary_free (module->binary);
  g_free (module);
}

FlameSymbols *
flame_symbols_new (void)
{
  FlameSymbols *self = g_new (FlameSymbols, 1);

  self->modules = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, module_free);
  return self;
}

void
flame_symbols_free (FlameSymbols *self)
{
  g_hash_table_unref (self->modules);
  g_free (self);
}

static Module *
ensure_module (FlameSymbols *self, const char *path, const char *build_id)
{
  g_autofree char *key = g_strconcat (build_id, " ", path, NULL);
  Module *module = g_hash_table_lookup (self->modules, key);

  if (module == NULL)
    {
      module = g_new0 (Module, 1);
      module->binary = flame_binary_new (path, build_id);
      for (guint i = 0; resolvers[i] != NULL; i++)
        module->opened[i] = resolvers[i]->open != NULL ? resolvers[i]->open (module->binary) : NULL;
      g_hash_table_insert (self->modules, g_steal_pointer (&key), module);
    }

  return module;
}

GArray *
flame_symbols_find (FlameSymbols *self, const char *path, const char *build_id, guint64 address)
{
  Module *module = ensure_module (self, path, build_id);
  FlameLookup lookup = { address, address, g_array_new (FALSE, FALSE, sizeof (FlameSymbol)) };

  g_array_set_clear_func (lookup.symbols, symbol_clear);
  for (guint i = 0; resolvers[i] != NULL; i++)
    resolvers[i]->resolve (module->opened[i], &lookup);

  if (lookup.symbols->len == 0)
    {
      g_autofree char *name = g_path_get_basename (path);
      FlameSymbol symbol = { g_strdup_printf ("%s+0x%" G_GINT64_MODIFIER "x", name,
                                              lookup.function) };

      g_array_append_val (lookup.symbols, symbol);
    }

  for (guint i = 0; i < lookup.symbols->len && flame_module_is_system (path); i++)
    g_array_index (lookup.symbols, FlameSymbol, i).is_system = TRUE;
  return lookup.symbols;
}
