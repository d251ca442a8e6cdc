/* Opens all that can name the functions of one module. */

#include "libflame/symbols/flame-binary.h"

#include <elfutils/libdwelf.h>
#include <lzma.h>

#include "libflame/base/flame-module-file.h"

#define MAX_UNPACKED_SIZE (256 << 20)

static void
open_module (FlameBinary *self, const FlameModule *module)
{
  struct stat status;
  g_autoptr (Elf) elf = flame_elf_open (module->path, &status);
  g_autofree char *build_id = flame_elf_get_build_id (elf);

  if (elf == NULL)
    self->state = FLAME_MODULE_MISSING;
  else if (!g_str_equal (build_id, module->build_id) ||
           (build_id[0] == '\0' && flame_module_get_stamp (&status) != module->stamp))
    self->state = FLAME_MODULE_CHANGED;
  else
    {
      self->state = FLAME_MODULE_STRIPPED;
      self->elf = g_steal_pointer (&elf);
    }
}

static void
unpack_symbols (FlameBinary *self)
{
  const Elf_Data *packed = flame_elf_find_section (self->elf, ".gnu_debugdata");
  lzma_ret result = LZMA_BUF_ERROR;
  size_t size = 0;

  if (packed == NULL || packed->d_size == 0)
    return;

  for (gsize room = packed->d_size * 8; result == LZMA_BUF_ERROR && room <= MAX_UNPACKED_SIZE;
       room *= 2)
    {
      uint64_t memory_limit = MAX_UNPACKED_SIZE;
      size_t n_read = 0;

      self->unpacked = g_realloc (self->unpacked, room);
      result = lzma_stream_buffer_decode (&memory_limit, 0, NULL, packed->d_buf, &n_read,
                                          packed->d_size, self->unpacked, &size, room);
    }

  if (result == LZMA_OK)
    self->packed_elf = elf_memory ((char *) self->unpacked, size);
}

/* Left alone, libdw would take any file under the shared one's name, even that of a later build. */
static void
open_dwarf (FlameBinary *self, Elf *elf, const char *path, const FlameDebugPlaces *places)
{
  char build_id[FLAME_BUILD_ID_LENGTH + 1];
  FlameDebugSearch search = { build_id, .linked_by = path, .wanted = FLAME_DETAIL_EXPORTS };
  Dwarf *dwarf = dwarf_begin_elf (elf, DWARF_C_READ, NULL);
  Dwarf *shared = NULL;
  const void *bytes;
  gssize size;

  if (dwarf == NULL)
    return;

  if ((size = dwelf_dwarf_gnu_debugaltlink (dwarf, &search.link, &bytes)) > 0)
    {
      flame_format_build_id (bytes, size, build_id);
      flame_debug_places_search (places, &search);
      g_free (search.path);
      self->shared_elf = search.elf;
      shared = search.elf != NULL ? dwarf_begin_elf (search.elf, DWARF_C_READ, NULL) : NULL;
    }

  if (size == 0 || shared != NULL)
    self->dwarf = flame_dwarf_new (dwarf, shared);
  else
    dwarf_end (dwarf);
}

FlameBinary *
flame_binary_new (const FlameModule *module, const FlameDebugPlaces *places)
{
  FlameBinary *self = g_new0 (FlameBinary, 1);
  FlameDebugSearch search = { module->build_id, .linked_by = module->path };

  /* A system library's DWARF takes long to unpack, and its lines are of no use to the user. */
  search.wanted = flame_module_is_system (module->path) ? FLAME_DETAIL_SYMBOLS : FLAME_DETAIL_DWARF;

  open_module (self, module);
  search.detail = flame_elf_get_detail (self->elf);
  if (self->elf != NULL)
    search.link = dwelf_elf_gnu_debuglink (self->elf, &search.checksum);
  flame_debug_places_search (places, &search);
  self->debug_elf = search.elf;

  if (search.detail < FLAME_DETAIL_SYMBOLS)
    unpack_symbols (self);
  else if (search.wanted == FLAME_DETAIL_DWARF)
    open_dwarf (self, search.elf ?: self->elf, search.path ?: module->path, places);

  if (search.detail >= FLAME_DETAIL_SYMBOLS || self->packed_elf != NULL)
    self->state = FLAME_MODULE_FINE;
  g_free (search.path);
  return self;
}

void
flame_binary_free (FlameBinary *self)
{
  g_clear_pointer (&self->dwarf, flame_dwarf_free);
  elf_end (self->shared_elf);
  elf_end (self->packed_elf);
  elf_end (self->debug_elf);
  elf_end (self->elf);
  g_free (self->unpacked);
  g_free (self);
}

FlameModuleState
flame_binary_get_state (FlameBinary *self)
{
  return self->state;
}
