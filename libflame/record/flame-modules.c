/* Finds the loaded program or library that holds an address. Nothing here allocates. */

#include "libflame/record/flame-modules.h"

#include <link.h>
#include <stdlib.h>

#include "libflame/record/scopes/flame-catalog.h"

typedef struct
{
  guintptr code;
  FlameModuleFunc func;
  gpointer user_data;
} Visitor;

typedef struct
{
  guintptr code;
  guint32 address;
  guint32 entry;
} Search;

/* Keeps a fork from happening while we hold the loader's lock, which glibc would leave locked in
 * the child. */
static pthread_rwlock_t fork_lock = PTHREAD_RWLOCK_INITIALIZER;

static void
read_build_id (const guint8 *notes, gsize size, FlameLoadedModule *module)
{
  for (gsize offset = 0; offset + sizeof (ElfW (Nhdr)) <= size;)
    {
      const ElfW (Nhdr) *note = (gconstpointer) (notes + offset);
      gsize content = offset + sizeof *note + ((note->n_namesz + 3) & ~3u);

      offset = content + ((note->n_descsz + 3) & ~3u);
      if (offset <= size && note->n_type == NT_GNU_BUILD_ID && note->n_namesz == 4 &&
          memcmp (note + 1, "GNU", 4) == 0)
        flame_format_build_id (notes + content, note->n_descsz, module->build_id);
    }
}

static int
visit (struct dl_phdr_info *info, size_t size, void *data)
{
  const Visitor *visitor = data;
  const ElfW (Phdr) *end = info->dlpi_phdr + info->dlpi_phnum;
  FlameLoadedModule module = {
    .name = info->dlpi_name[0] != '\0' ? info->dlpi_name : "/proc/self/exe",
    .bias = info->dlpi_addr,
  };

  for (const ElfW (Phdr) *header = info->dlpi_phdr; header < end; header++)
    if (header->p_type == PT_LOAD &&
        visitor->code - module.bias - header->p_vaddr < header->p_memsz)
      module.code_start = module.bias + header->p_vaddr;
  if (module.code_start == 0)
    return FALSE;

  for (const ElfW (Phdr) *header = info->dlpi_phdr; header < end; header++)
    if (header->p_type == PT_NOTE)
      read_build_id (GSIZE_TO_POINTER (module.bias + header->p_vaddr), header->p_memsz, &module);
    else if (header->p_type == PT_GNU_EH_FRAME)
      {
        module.function_table = GSIZE_TO_POINTER (module.bias + header->p_vaddr);
        module.function_table_size = header->p_memsz;
      }

  visitor->func (&module, visitor->user_data);
  return TRUE;
}

static void
iterate (int (*func) (struct dl_phdr_info *, size_t, void *), gpointer data)
{
  pthread_rwlock_rdlock (&fork_lock);
  dl_iterate_phdr (func, data);
  pthread_rwlock_unlock (&fork_lock);
}

void
flame_module_visit (guintptr code, FlameModuleFunc func, gpointer user_data)
{
  iterate (visit, &(Visitor){ code, func, user_data });
}

static int
read_generation (struct dl_phdr_info *info, size_t size, void *generation)
{
  *(guint64 *) generation = info->dlpi_adds + info->dlpi_subs;
  return TRUE;
}

guint64
flame_modules_get_generation (void)
{
  guint64 generation = 0;

  iterate (read_generation, &generation);
  return generation;
}

void
flame_modules_before_fork (void)
{
  pthread_rwlock_wrlock (&fork_lock);
}

void
flame_modules_after_fork (gboolean in_child)
{
  if (in_child)
    pthread_rwlock_init (&fork_lock, NULL);
  else
    pthread_rwlock_unlock (&fork_lock);
}

guint32
flame_module_intern (const FlameLoadedModule *self)
{
  gboolean is_path = self->name[0] == '/' && !g_str_has_prefix (self->name, "/proc/");
  char path[PATH_MAX];

  return flame_catalog_intern (&(FlameEntry){
      .kind = FLAME_ENTRY_MODULE,
      .name = !is_path && realpath (self->name, path) != NULL ? path : self->name,
      .file = self->build_id,
  });
}

static void
locate (const FlameLoadedModule *module, gpointer data)
{
  Search *search = data;

  search->address = search->code - module->bias;
  search->entry = flame_module_intern (module);
}

guint32
flame_module_locate (gconstpointer code, guint32 *address)
{
  Search search = { .code = (guintptr) code };

  flame_module_visit (search.code, locate, &search);
  *address = search.address;
  return search.entry;
}

const FlameFunctionRow *
flame_module_find_row (const FlameLoadedModule *self, guintptr code)
{
  return flame_find_function_row (self->function_table, self->function_table_size,
                                  (gintptr) (code - (guintptr) self->function_table));
}

static void
move_to_start (const FlameLoadedModule *module, gpointer data)
{
  gconstpointer *code = data;
  const FlameFunctionRow *row = flame_module_find_row (module, (guintptr) *code);

  *code = row != NULL ? (const char *) module->function_table + row->start : NULL;
}

gconstpointer
flame_module_find_function (gconstpointer code)
{
  gconstpointer start = code;

  flame_module_visit ((guintptr) code, move_to_start, &start);
  return start;
}
