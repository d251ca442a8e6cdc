/* Names a function from the ELF symbol tables. For one that is not there, it finds where it begins.
 */

#include "libflame/base/flame-bisect.h"
#include "libflame/base/flame-module-file.h"
#include "libflame/symbols/flame-binary.h"

typedef struct
{
  guint64 start;
  guint64 size;
  const char *name;
} Function;

typedef struct
{
  GArray *functions; /* by start, and of aliases the best last */
  const char *rows;  /* the section .eh_frame_hdr */
  GElf_Phdr rows_header;
} Table;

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
              function.name != NULL && function.name[0] != '\0')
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

static gpointer
open_table (FlameBinary *binary)
{
  Table *self = g_new0 (Table, 1);
  size_t size = 0;
  const char *image = elf_rawfile (binary->elf, &size);
  GElf_Phdr header;

  self->functions = g_array_new (FALSE, FALSE, sizeof (Function));
  add_functions (self->functions, binary->elf);
  add_functions (self->functions, binary->debug_elf);
  add_functions (self->functions, binary->packed_elf);
  g_array_sort (self->functions, compare_functions);

  for (int i = 0; image != NULL && gelf_getphdr (binary->elf, i, &header) != NULL; i++)
    if (header.p_type == PT_GNU_EH_FRAME && header.p_offset % 4 == 0 && header.p_offset < size &&
        header.p_filesz <= size - header.p_offset)
      *self = (Table){ self->functions, image + header.p_offset, header };

  return self;
}

static void
close_table (gpointer self)
{
  g_array_unref (((Table *) self)->functions);
  g_free (self);
}

static const Function *
find_function (const Table *self, guint64 address)
{
  const Function *functions = (const Function *) self->functions->data;
  gsize next = FLAME_BISECT (i, 0, self->functions->len, functions[i].start > address);
  return next > 0 && address - functions[next - 1].start < functions[next - 1].size
             ? &functions[next - 1]
             : NULL;
}

/* Without what compilers and linkers append, as in "parse.part.0" and "poll@GLIBC_2.2.5". Other
 * dots belong to the name, as in Go and in Rust. */
static FlameSymbol
make_symbol (const char *name)
{
  static const char *const suffixes[] = {
    ".cold", ".constprop.", ".isra.", ".llvm.", ".localalias", ".lto_priv.", ".part.", ".__uniq.",
  };
  gsize length = strcspn (name, "@");

  for (guint i = 0; i < G_N_ELEMENTS (suffixes); i++)
    for (const char *at = name; (at = strstr (at + 1, suffixes[i])) != NULL;)
      if (at[-1] != '.')
        length = MIN (length, (gsize) (at - name));

  return (FlameSymbol){ g_strndup (name, length),
                        .flags = strstr (name + length, ".part.") != NULL ? FLAME_LABEL_PART : 0 };
}

static void
resolve (gpointer data, FlameLookup *lookup)
{
  const Table *self = data;
  const Function *function = find_function (self, lookup->address);
  const FlameFunctionRow *row =
      flame_find_function_row (self->rows, self->rows_header.p_filesz,
                               (gint64) (lookup->address - self->rows_header.p_vaddr));

  if (row != NULL)
    lookup->function = self->rows_header.p_vaddr + row->start;

  if (function != NULL)
    {
      FlameSymbol symbol = make_symbol (function->name);

      g_array_append_val (lookup->symbols, symbol);
    }
}

const FlameResolver flame_resolver_symbol_table = { open_table, close_table, resolve };
