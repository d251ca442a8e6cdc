/* Stands in for a function in one library's table of imports. The stub could do it for all, but
 * then every program would seem to have the functions of Python and SpiderMonkey. */

#include "libflame/preload/flame-imports.h"

#include <link.h>

#include "libflame/preload/flame-patch.h"

#ifdef __LP64__
#define GET_SYMBOL_INDEX ELF64_R_SYM
#else
#define GET_SYMBOL_INDEX ELF32_R_SYM
#endif

typedef struct
{
  const char *prefix;
  char *path;
  guintptr bias;
  guintptr tags[DT_JMPREL + 1]; /* the values in its dynamic section */
} Library;

static int
match_library (struct dl_phdr_info *object, size_t size, void *user_data)
{
  Library *library = user_data;
  const char *slash = strrchr (object->dlpi_name, '/');

  if (slash == NULL || !g_str_has_prefix (slash + 1, library->prefix))
    return FALSE;

  library->bias = object->dlpi_addr;
  for (guint i = 0; i < object->dlpi_phnum; i++)
    if (object->dlpi_phdr[i].p_type == PT_DYNAMIC)
      for (const ElfW (Dyn) *tag = GSIZE_TO_POINTER (library->bias + object->dlpi_phdr[i].p_vaddr);
           tag->d_tag != DT_NULL; tag++)
        if ((gsize) tag->d_tag < G_N_ELEMENTS (library->tags))
          library->tags[tag->d_tag] = tag->d_un.d_val;

  library->path = g_strdup (object->dlpi_name);
  return TRUE;
}

char *
flame_imports_find_library (const char *prefix)
{
  Library library = { prefix };

  dl_iterate_phdr (match_library, &library);
  return library.path;
}

/* On most processors, glibc has added the bias already. musl never has. */
static gconstpointer
get_table (const Library *library, int tag)
{
  guintptr address = library->tags[tag];

  return GSIZE_TO_POINTER (address < library->bias ? library->bias + address : address);
}

/* Both kinds of relocation begin alike. */
static gboolean
replace_in_table (const Library *library,
                  int tag,
                  int size_tag,
                  const char *name,
                  gpointer stand_in)
{
  gboolean has_addends =
      tag == DT_RELA || (tag == DT_JMPREL && library->tags[DT_PLTREL] == DT_RELA);
  const ElfW (Sym) *symbols = get_table (library, DT_SYMTAB);
  const char *names = get_table (library, DT_STRTAB);
  const char *table = get_table (library, tag);
  gboolean is_replaced = FALSE;

  for (gsize offset = 0; offset < library->tags[size_tag];
       offset += has_addends ? sizeof (ElfW (Rela)) : sizeof (ElfW (Rel)))
    {
      const ElfW (Rel) *relocation = (gconstpointer) (table + offset);

      if (g_str_equal (names + symbols[GET_SYMBOL_INDEX (relocation->r_info)].st_name, name))
        is_replaced |=
            flame_patch (GSIZE_TO_POINTER (library->bias + relocation->r_offset), stand_in);
    }
  return is_replaced;
}

gboolean
flame_imports_replace (const char *path, const char *name, gpointer stand_in)
{
  Library library = { strrchr (path, '/') + 1 };

  if (!dl_iterate_phdr (match_library, &library))
    return FALSE;

  g_free (library.path);
  return replace_in_table (&library, DT_JMPREL, DT_PLTRELSZ, name, stand_in) +
             replace_in_table (&library, DT_RELA, DT_RELASZ, name, stand_in) +
             replace_in_table (&library, DT_REL, DT_RELSZ, name, stand_in) >
         0;
}
