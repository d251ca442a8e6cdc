#include "libflame/record/flame-modules.h"

#include <link.h>
#include <stdlib.h>
#include <unwind.h>

#include "libflame/record/flame-catalog.h"

typedef struct
{
  FlameModuleFunc func;
  gpointer user_data;
} Visitor;

typedef struct
{
  guintptr code;
  guint32 address;
  guint32 entry;
} Search;

/* Held for reading while the loader's lock is: glibc leaves that one locked in a forked child. */
static pthread_rwlock_t fork_lock = PTHREAD_RWLOCK_INITIALIZER;

void
flame_format_build_id (const guint8 *build_id, gsize size, char text[FLAME_BUILD_ID_LENGTH + 1])
{
  for (gsize i = 0; i < MIN (size, FLAME_BUILD_ID_LENGTH / 2); i++)
    {
      *text++ = "0123456789abcdef"[build_id[i] >> 4];
      *text++ = "0123456789abcdef"[build_id[i] & 15];
    }
  *text = '\0';
}

static void
read_build_id (const guint8 *notes, gsize size, FlameModule *module)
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
  FlameModule module = {
    .name = info->dlpi_name[0] != '\0' ? info->dlpi_name : "/proc/self/exe",
    .bias = info->dlpi_addr,
    .start = G_MAXSIZE,
    .n_changes = info->dlpi_adds + info->dlpi_subs,
  };

  for (const ElfW (Phdr) *header = info->dlpi_phdr; header < info->dlpi_phdr + info->dlpi_phnum;
       header++)
    if (header->p_type == PT_LOAD)
      {
        module.start = MIN (module.start, module.bias + header->p_vaddr);
        module.end = MAX (module.end, module.bias + header->p_vaddr + header->p_memsz);
      }
    else if (header->p_type == PT_NOTE)
      read_build_id (GSIZE_TO_POINTER (module.bias + header->p_vaddr), header->p_memsz, &module);

  return visitor->func (&module, visitor->user_data);
}

void
flame_modules_foreach (FlameModuleFunc func, gpointer user_data)
{
  pthread_rwlock_rdlock (&fork_lock);
  dl_iterate_phdr (visit, &(Visitor){ func, user_data });
  pthread_rwlock_unlock (&fork_lock);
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
flame_module_intern (const FlameModule *self)
{
  gboolean is_path = self->name[0] == '/' && !g_str_has_prefix (self->name, "/proc/");
  g_autofree char *path = is_path ? NULL : realpath (self->name, NULL);

  return flame_catalog_intern (&(FlameEntry){
      .kind = FLAME_ENTRY_MODULE,
      .name = path != NULL ? path : self->name,
      .file = self->build_id,
  });
}

static gboolean
check_module (const FlameModule *module, gpointer data)
{
  Search *search = data;

  if (search->code < module->start || search->code >= module->end)
    return FALSE;

  search->address = search->code - module->bias;
  search->entry = flame_module_intern (module);
  return TRUE;
}

guint32
flame_module_locate (gconstpointer code, guint32 *address)
{
  Search search = { .code = (guintptr) code };

  flame_modules_foreach (check_module, &search);
  *address = search.address;
  return search.entry;
}

gconstpointer
flame_find_function (gconstpointer code)
{
  /* It expects a return address, and looks at the byte before. */
  return _Unwind_FindEnclosingFunction ((char *) code + 1);
}

gboolean
flame_module_is_system (const char *path)
{
  static const char *const directories[] = { "/usr/lib/", "/usr/lib64/", "/lib/", "/lib64/" };
  static const char *const libraries[] = {
    "ld-linux", "libc.so",     "libcairo", "libffi",  "libflame-", "libgdk",    "libgio-",
    "libglib-", "libgobject-", "libgtk-",  "libm.so", "libpango",  "libstdc++", "linux-vdso",
  };
  const char *slash = strrchr (path, '/');
  const char *name = slash != NULL ? slash + 1 : path;

  for (guint i = 0; i < G_N_ELEMENTS (directories); i++)
    if (g_str_has_prefix (path, directories[i]) && strstr (name, ".so") != NULL)
      return TRUE;
  for (guint i = 0; i < G_N_ELEMENTS (libraries); i++)
    if (g_str_has_prefix (name, libraries[i]))
      return TRUE;
  return FALSE;
}
