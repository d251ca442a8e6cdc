/* Opens ELF files, and finds their build ids, sections and code. */

#include "libflame/symbols/flame-elf.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <unistd.h>

#include "libflame/base/flame-module-file.h"

Elf *
flame_elf_open (const char *path, struct stat *status)
{
  Elf *elf;
  int fd;

  if (!g_file_test (path, G_FILE_TEST_IS_REGULAR) ||
      (fd = open (path, O_RDONLY | O_NONBLOCK | O_CLOEXEC)) < 0)
    return NULL;

  /* A private mapping, since libdw decompresses sections in place. */
  elf_version (EV_CURRENT);
  elf = elf_begin (fd, ELF_C_READ_MMAP_PRIVATE, NULL);
  if (elf_kind (elf) != ELF_K_ELF || elf_cntl (elf, ELF_C_FDREAD) != 0 ||
      (status != NULL && fstat (fd, status) != 0))
    g_clear_pointer (&elf, elf_end);

  close (fd);
  return elf;
}

char *
flame_elf_get_build_id (Elf *self)
{
  char text[FLAME_BUILD_ID_LENGTH + 1];
  const void *bytes = NULL;
  gssize size = self != NULL ? dwelf_elf_gnu_build_id (self, &bytes) : 0;

  flame_format_build_id (bytes, MAX (size, 0), text);
  return g_strdup (text);
}

Elf_Data *
flame_elf_find_section (Elf *self, const char *name)
{
  GElf_Shdr header;
  size_t names;

  if (elf_getshdrstrndx (self, &names) != 0)
    return NULL;

  for (Elf_Scn *section = NULL; (section = elf_nextscn (self, section)) != NULL;)
    if (gelf_getshdr (section, &header) != NULL && header.sh_type != SHT_NOBITS &&
        g_strcmp0 (elf_strptr (self, names, header.sh_name), name) == 0)
      return elf_rawdata (section, NULL);
  return NULL;
}

/* A debug file has the program's segments, but may lack their content and their offsets. Linkers
 * put each at the first offset after the one before that agrees with its address in alignment. */
gboolean
flame_elf_find_code (Elf *self, guint64 offset, guint64 *address)
{
  guint64 end = 0;
  GElf_Phdr segment;

  for (int i = 0; gelf_getphdr (self, i, &segment) != NULL; i++)
    if (segment.p_type == PT_LOAD)
      {
        guint64 start = segment.p_filesz == segment.p_memsz
                            ? segment.p_offset
                            : end + (segment.p_vaddr - end) % MAX (segment.p_align, 1);

        end = start + segment.p_memsz;
        *address = segment.p_vaddr + offset - start;
        if (segment.p_flags & PF_X && offset >= start && offset < end)
          return TRUE;
      }

  return FALSE;
}

FlameDetail
flame_elf_get_detail (Elf *self)
{
  if (self == NULL)
    return FLAME_DETAIL_NO_FILE;
  if (flame_elf_find_section (self, ".debug_info") != NULL ||
      flame_elf_find_section (self, ".zdebug_info") != NULL)
    return FLAME_DETAIL_DWARF;
  return flame_elf_find_section (self, ".symtab") != NULL ? FLAME_DETAIL_SYMBOLS
                                                          : FLAME_DETAIL_EXPORTS;
}
