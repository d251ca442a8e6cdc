#include "libflame/collect/flame-symbols.h"

#include "flame-config.h"

#if FLAME_HAVE_LIBDW
#include "libflame/collect/flame-binary.h"
#endif

struct _FlameSymbols
{
  GHashTable *binaries; /* by build id and path */
};

static void
symbol_clear (gpointer data)
{
  FlameSymbol *symbol = data;

  g_free (symbol->name);
  g_free (symbol->file);
}

FlameSymbols *
flame_symbols_new (void)
{
  return g_new0 (FlameSymbols, 1);
}

void
flame_symbols_free (FlameSymbols *self)
{
  g_clear_pointer (&self->binaries, g_hash_table_unref);
  g_free (self);
}

/* Gives the start of the function, if that is known. */
static guint64
look_up (FlameSymbols *self,
         const char *path,
         const char *build_id,
         guint64 address,
         GArray *symbols)
{
#if FLAME_HAVE_LIBDW
  g_autofree char *key = g_strconcat (build_id, " ", path, NULL);
  FlameBinary *binary;

  if (self->binaries == NULL)
    self->binaries =
        g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) flame_binary_free);

  if ((binary = g_hash_table_lookup (self->binaries, key)) == NULL)
    {
      binary = flame_binary_new (path, build_id);
      g_hash_table_insert (self->binaries, g_steal_pointer (&key), binary);
    }

  flame_binary_find_symbols (binary, address, symbols);
  return flame_binary_find_function (binary, address);
#else
  return address;
#endif
}

GArray *
flame_symbols_find (FlameSymbols *self, const char *path, const char *build_id, guint64 address)
{
  GArray *symbols = g_array_new (FALSE, FALSE, sizeof (FlameSymbol));
  guint64 function = look_up (self, path, build_id, address, symbols);

  g_array_set_clear_func (symbols, symbol_clear);
  if (symbols->len == 0)
    {
      g_autofree char *module = g_path_get_basename (path);
      FlameSymbol symbol = { g_strdup_printf ("%s+0x%" G_GINT64_MODIFIER "x", module, function) };

      g_array_append_val (symbols, symbol);
    }
  return symbols;
}
