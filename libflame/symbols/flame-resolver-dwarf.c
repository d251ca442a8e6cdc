/* Adds what debug data knows: where a function is in the source, and which ones are inlined in it.
 */

#include "flame-config.h"
#include "libflame/symbols/flame-binary.h"

/* Damaged data may nest without end. */
#define MAX_SCOPES 32

static gboolean
is_system_source (const char *file)
{
  /* Clang reaches the headers by way of "/usr/bin/../lib/gcc". */
  g_autofree char *path = g_path_is_absolute (file) ? g_canonicalize_filename (file, NULL) : NULL;
  static const char *const directories[] = { "/usr/include/", "/usr/lib/gcc/", "/usr/lib/llvm",
                                             "/rustc/",       "/rust/deps/",   "/usr/src/rustc-" };

  for (guint i = 0; path != NULL && i < G_N_ELEMENTS (directories); i++)
    if (g_str_has_prefix (path, directories[i]))
      return TRUE;
  return path != NULL && strstr (path, "/include/c++/") != NULL;
}

static void
set_location (FlameDwarf *dwarf, FlameSymbol *symbol, Dwarf_Die *function)
{
  Dwarf_Die die = *function;

  /* GCC gives a lambda's place only to its class. */
  if (flame_dwarf_get_file (&die) == NULL)
    flame_dwarf_get_scope (dwarf, function, &die);

  symbol->file = g_strdup (flame_dwarf_get_file (&die));
  if (symbol->file == NULL)
    return;

  symbol->line = flame_dwarf_get_number (&die, DW_AT_decl_line);
  if (is_system_source (symbol->file))
    symbol->flags |= FLAME_LABEL_SYSTEM;
}

/* Puts @die's name before @name, without the arguments of a template. */
static void
qualify (GString *name, Dwarf_Die *die)
{
  const char *part = dwarf_diename (die) ?: "";
  gsize length = strcspn (part, "<");

  if (g_str_has_prefix (part, "operator<"))
    length = strcspn (part, " ");

  if (length == 0 && g_str_equal (name->str, "operator()"))
    g_string_assign (name, "{lambda}");
  else if (length > 0)
    g_string_prepend_len (g_string_prepend (name, name->len > 0 ? "::" : ""), part, length);
}

/* The mangled name, for the demangler. GCC gives none to what is local to a file. */
static char *
get_name (FlameDwarf *dwarf, Dwarf_Die *function)
{
  const char *mangled = flame_dwarf_get_string (function, DW_AT_linkage_name);
  Dwarf_Die die = *function;
  GString *name;
  int n_scopes = 0;

  if (FLAME_HAVE_LIBIBERTY && mangled != NULL && flame_name_is_mangled (mangled))
    return g_strdup (mangled);

  name = g_string_new (NULL);
  do
    qualify (name, &die);
  while (n_scopes++ < MAX_SCOPES && flame_dwarf_get_scope (dwarf, &die, &die));
  return g_string_free (name, FALSE);
}

static void
resolve (gpointer unused, FlameLookup *lookup)
{
  FlameDwarf *dwarf = lookup->binary->dwarf;
  g_autoptr (GArray) functions = flame_dwarf_find_functions (dwarf, lookup->address);

  g_array_set_size (lookup->symbols, MAX (lookup->symbols->len, functions->len));
  for (guint i = 0; i < functions->len; i++)
    {
      FlameSymbol *symbol = &g_array_index (lookup->symbols, FlameSymbol, i);
      Dwarf_Die *function = &g_array_index (functions, Dwarf_Die, i);

      if (symbol->name == NULL)
        symbol->name = get_name (dwarf, function);
      set_location (dwarf, symbol, function);
      symbol->reached = i + 1 < functions->len ? flame_dwarf_get_call_site (function + 1)
                                               : flame_dwarf_find_line (dwarf, lookup->address);
    }
}

const FlameResolver flame_resolver_dwarf = { .resolve = resolve };
