/* Adds what debug data knows: where a function is in the source, and which ones are inlined in it.
 */

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "libflame/symbols/flame-binary.h"

/* A system library's DWARF takes long to unpack, and its lines are of no use to the user. */
static gpointer
open_dwarf (FlameBinary *binary)
{
  Elf *elf = binary->debug_elf ?: binary->elf;

  return elf != NULL && !binary->is_system ? dwarf_begin_elf (elf, DWARF_C_READ, NULL) : NULL;
}

static void
close_dwarf (gpointer dwarf)
{
  dwarf_end (dwarf);
}

/* clang writes no table of addresses, so each unit may have to be asked. */
static gboolean
find_unit (Dwarf *dwarf, guint64 address, Dwarf_Die *unit)
{
  Dwarf_CU *next = NULL;

  if (dwarf_addrdie (dwarf, address, unit) != NULL)
    return TRUE;

  while (dwarf_get_units (dwarf, next, &next, NULL, NULL, unit, NULL) == 0)
    if (dwarf_haspc (unit, address) > 0)
      return TRUE;
  return FALSE;
}

/* The entries around @address, innermost first. dwarf_getscopes() would leave an inlined function
 * for its abstract definition, so it serves only to find the innermost. */
static int
find_scopes (Dwarf *dwarf, guint64 address, Dwarf_Die **scopes)
{
  g_autofree Dwarf_Die *innermost = NULL;
  Dwarf_Die unit;

  if (dwarf == NULL || !find_unit (dwarf, address, &unit) ||
      dwarf_getscopes (&unit, address, &innermost) <= 0)
    return 0;
  return dwarf_getscopes_die (innermost, scopes);
}

static void
set_location (FlameSymbol *symbol, Dwarf_Die *function)
{
  int line = 0;

  dwarf_decl_line (function, &line);
  symbol->file = g_strdup (dwarf_decl_file (function));
  symbol->line = line;
  symbol->is_system = symbol->file != NULL && g_str_has_prefix (symbol->file, "/usr/include/");
}

static void
resolve (gpointer dwarf, FlameLookup *lookup)
{
  g_autofree Dwarf_Die *scopes = NULL;

  if (lookup->symbols->len == 0)
    return;

  for (int i = find_scopes (dwarf, lookup->address, &scopes); i-- > 0;)
    {
      FlameSymbol *outermost = &g_array_index (lookup->symbols, FlameSymbol, 0);
      const char *name = dwarf_diename (&scopes[i]);

      if (dwarf_tag (&scopes[i]) == DW_TAG_subprogram && outermost->file == NULL)
        set_location (outermost, &scopes[i]);
      else if (dwarf_tag (&scopes[i]) == DW_TAG_inlined_subroutine && name != NULL)
        {
          FlameSymbol inlined = { g_strdup (name) };

          set_location (&inlined, &scopes[i]);
          g_array_append_val (lookup->symbols, inlined);
        }
    }
}

const FlameResolver flame_resolver_dwarf = { open_dwarf, close_dwarf, resolve };
