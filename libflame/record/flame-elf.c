#include "libflame/record/flame-elf.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "libflame/record/flame-modules.h"

/* The start of .eh_frame_hdr, in the one encoding that linkers write. */
typedef struct
{
  guint8 version;
  guint8 frames_encoding;
  guint8 count_encoding;
  guint8 table_encoding;
  gint32 frames;
  guint32 n_functions;
  struct
  {
    gint32 start; /* from this header, sorted */
    gint32 description;
  } functions[];
} FunctionTable;

static gboolean
has_build_id (Elf *elf, const char *build_id)
{
  char text[FLAME_BUILD_ID_LENGTH + 1];
  const void *bytes = NULL;
  gssize size = dwelf_elf_gnu_build_id (elf, &bytes);

  flame_format_build_id (bytes, MAX (size, 0), text);
  return *build_id == '\0' || g_str_equal (text, build_id);
}

Elf *
flame_elf_open (const char *path, const char *build_id)
{
  struct stat status;
  Elf *elf;
  int fd;

  if (stat (path, &status) != 0 || !S_ISREG (status.st_mode) ||
      (fd = open (path, O_RDONLY | O_NONBLOCK | O_CLOEXEC)) < 0)
    return NULL;

  /* A private mapping, since libdw decompresses sections in place. */
  elf_version (EV_CURRENT);
  elf = elf_begin (fd, ELF_C_READ_MMAP_PRIVATE, NULL);
  if (elf != NULL && (elf_kind (elf) != ELF_K_ELF || !has_build_id (elf, build_id) ||
                      elf_cntl (elf, ELF_C_FDREAD) != 0))
    {
      elf_end (elf);
      elf = NULL;
    }

  close (fd);
  return elf;
}

static const FunctionTable *
find_table (Elf *elf, guint64 *address)
{
  size_t size = 0;
  const char *image = elf_rawfile (elf, &size);
  GElf_Phdr header;

  for (int i = 0; image != NULL && gelf_getphdr (elf, i, &header) != NULL; i++)
    if (header.p_type == PT_GNU_EH_FRAME && header.p_offset % 4 == 0 &&
        header.p_offset < size - sizeof (FunctionTable))
      {
        const FunctionTable *table = (gconstpointer) (image + header.p_offset);
        gsize room = (size - header.p_offset - sizeof *table) / sizeof table->functions[0];

        *address = header.p_vaddr;
        if (table->count_encoding == DW_EH_PE_udata4 &&
            table->table_encoding == (DW_EH_PE_datarel | DW_EH_PE_sdata4) &&
            (table->frames_encoding & 7) == DW_EH_PE_udata4 && table->n_functions <= room)
          return table;
      }
  return NULL;
}

guint64
flame_elf_find_function (Elf *elf, guint64 address)
{
  guint64 base = 0;
  const FunctionTable *table = elf != NULL ? find_table (elf, &base) : NULL;
  guint32 low = 0;
  guint32 high = table != NULL ? table->n_functions : 0;

  while (low < high)
    {
      guint32 middle = low + (high - low) / 2;

      if (base + table->functions[middle].start <= address)
        low = middle + 1;
      else
        high = middle;
    }
  return low > 0 ? base + table->functions[low - 1].start : address;
}
