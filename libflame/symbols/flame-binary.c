/* Opens the file of a module, and finds its separate debug file. */

#include "libflame/symbols/flame-binary.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "libflame/base/flame-module-file.h"

#define DEBUG_DIRECTORY "/usr/lib/debug"

static gboolean
has_build_id (Elf *elf, const char *build_id)
{
  char text[FLAME_BUILD_ID_LENGTH + 1];
  const void *bytes = NULL;
  gssize size = dwelf_elf_gnu_build_id (elf, &bytes);

  flame_format_build_id (bytes, MAX (size, 0), text);
  return *build_id == '\0' || g_str_equal (text, build_id);
}

/* NULL unless it is a regular ELF file with that build id, if one is given. Keeps no descriptor. */
static Elf *
open_elf (const char *path, const char *build_id)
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

static Elf *
open_in (const char *directory, const char *subdirectory, const char *name, const char *build_id)
{
  g_autofree char *path = g_build_filename (directory, subdirectory, name, NULL);

  return open_elf (path, build_id);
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

FlameBinary *
flame_binary_new (const char *path, const char *build_id)
{
  FlameBinary *self = g_new0 (FlameBinary, 1);

  self->is_system = flame_module_is_system (path);
  self->elf = open_elf (path, build_id);
  self->debug_elf = open_debug_file (self->elf, path, build_id);
  return self;
}

void
flame_binary_free (FlameBinary *self)
{
  elf_end (self->debug_elf);
  elf_end (self->elf);
  g_free (self);
}
