#include "libflame/collect/flame-binary.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <stdlib.h>

#include "libflame/record/flame-elf.h"
#include "libflame/record/flame-modules.h"

#define DEBUG_DIRECTORY "/usr/lib/debug"

typedef struct
{
  guint64 start;
  guint64 size;
  const char *name;
} Function;

struct _FlameBinary
{
  Elf *elf;
  Elf *debug_elf;
  Dwarf *dwarf;
  GArray *functions; /* by start, and of aliases the best last */
};

static Elf *
open_in (const char *directory, const char *subdirectory, const char *name, const char *build_id)
{
  g_autofree char *path = g_build_filename (directory, subdirectory, name, NULL);

  return flame_elf_open (path, build_id);
}

/* The places that gdb looks in. */
static Elf *
open_debug_file (Elf *elf, const char *path, const char *build_id)
{
  g_autofree char *directory = g_path_get_dirname (path);
  GElf_Word checksum;
  const char *link = elf != NULL ? dwelf_elf_gnu_debuglink (elf, &checksum) : NULL;
  Elf *debug_elf = NULL;

  if (strlen (build_id) > 2)
    {
      g_autofree char *name = g_strdup_printf ("%.2s/%s.debug", build_id, build_id + 2);

      debug_elf = open_in (DEBUG_DIRECTORY, ".build-id", name, build_id);
    }

  if (debug_elf == NULL && link != NULL)
    debug_elf = open_in (directory, "", link, build_id);
  if (debug_elf == NULL && link != NULL)
    debug_elf = open_in (directory, ".debug", link, build_id);
  if (debug_elf == NULL && link != NULL)
    debug_elf = open_in (DEBUG_DIRECTORY, directory, link, build_id);
  return debug_elf;
}

static void
add_functions (GArray *functions, Elf *elf)
{
  GElf_Shdr header;
  GElf_Sym symbol;

  for (Elf_Scn *section = elf_nextscn (elf, NULL); section != NULL;
       section = elf_nextscn (elf, section))
    {
      if (gelf_getshdr (section, &header) == NULL ||
          (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
        continue;

      for (int i = 0; gelf_getsym (elf_getdata (section, NULL), i, &symbol) != NULL; i++)
        {
          Function function = { symbol.st_value, MAX (symbol.st_size, 1),
                                elf_strptr (elf, header.sh_link, symbol.st_name) };

          if (GELF_ST_TYPE (symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF &&
              function.name != NULL)
            g_array_append_val (functions, function);
        }
    }
}

/* Of "__GI___poll", "__poll" and "poll", people know the last. */
static int
compare_functions (gconstpointer a, gconstpointer b)
{
  const Function *first = a;
  const Function *second = b;

  if (first->start != second->start)
    return first->start < second->start ? -1 : 1;
  return (int) strcspn (second->name, "@") - (int) strcspn (first->name, "@");
}

FlameBinary *
flame_binary_new (const char *path, const char *build_id)
{
  FlameBinary *self = g_new0 (FlameBinary, 1);

  self->elf = flame_elf_open (path, build_id);
  self->debug_elf = open_debug_file (self->elf, path, build_id);
  self->functions = g_array_new (FALSE, FALSE, sizeof (Function));
  add_functions (self->functions, self->elf);
  add_functions (self->functions, self->debug_elf);
  g_array_sort (self->functions, compare_functions);

  /* A system library's DWARF takes long to unpack, and its lines are of no use to the user. */
  if (!flame_module_is_system (path) && (self->elf != NULL || self->debug_elf != NULL))
    self->dwarf =
        dwarf_begin_elf (self->debug_elf != NULL ? self->debug_elf : self->elf, DWARF_C_READ, NULL);
  return self;
}

void
flame_binary_free (FlameBinary *self)
{
  dwarf_end (self->dwarf);
  elf_end (self->debug_elf);
  elf_end (self->elf);
  g_array_unref (self->functions);
  g_free (self);
}

guint64
flame_binary_find_function (FlameBinary *self, guint64 address)
{
  return flame_elf_find_function (self->elf, address);
}

static const Function *
find_function (FlameBinary *self, guint64 address)
{
  const Function *functions = (const Function *) self->functions->data;
  guint low = 0;
  guint high = self->functions->len;

  while (low < high)
    {
      guint middle = low + (high - low) / 2;

      if (functions[middle].start <= address)
        low = middle + 1;
      else
        high = middle;
    }
  return low > 0 && address - functions[low - 1].start < functions[low - 1].size
             ? &functions[low - 1]
             : NULL;
}

static char *
demangle (const char *name)
{
  static void *library;
  char *(*func) (const char *name, char *buffer, size_t *size, int *status);

  if (library == NULL)
    library = dlopen ("libstdc++.so.6", RTLD_LAZY | RTLD_LOCAL);
  if (library == NULL || (func = dlsym (library, "__cxa_demangle")) == NULL)
    return NULL;
  return func (name, NULL, NULL, NULL);
}

/* Without what compilers and linkers append, as in "parse.part.0" and "poll@GLIBC_2.2.5". */
static char *
make_readable (const char *symbol)
{
  g_autofree char *name = g_strndup (symbol, strcspn (symbol, ".@"));
  char *demangled = g_str_has_prefix (name, "_Z") ? demangle (name) : NULL;

  return demangled != NULL ? demangled : g_steal_pointer (&name);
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

/* Innermost first, as they lie in the code. dwarf_getscopes() alone stops at an inlined function.
 */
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
}

void
flame_binary_find_symbols (FlameBinary *self, guint64 address, GArray *symbols)
{
  const Function *function = find_function (self, address);
  g_autofree Dwarf_Die *scopes = NULL;
  FlameSymbol symbol = { 0 };

  if (function == NULL)
    return;

  symbol.name = make_readable (function->name);
  g_array_append_val (symbols, symbol);

  for (int i = find_scopes (self->dwarf, address, &scopes); i-- > 0;)
    {
      const char *name = dwarf_diename (&scopes[i]);

      if (dwarf_tag (&scopes[i]) == DW_TAG_subprogram &&
          g_array_index (symbols, FlameSymbol, 0).file == NULL)
        set_location (&g_array_index (symbols, FlameSymbol, 0), &scopes[i]);
      else if (dwarf_tag (&scopes[i]) == DW_TAG_inlined_subroutine && name != NULL)
        {
          symbol.name = g_strdup (name);
          set_location (&symbol, &scopes[i]);
          g_array_append_val (symbols, symbol);
        }
    }
}
