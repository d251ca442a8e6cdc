#pragma once

/* Small questions about ELF files. Each takes NULL for a file that is not there. */

#include <gelf.h>
#include <sys/stat.h>

#include "libflame/symbols/flame-debug-files.h"

/* NULL unless it is a regular ELF file. Keeps no descriptor. @status may be NULL. */
Elf *flame_elf_open (const char *path, struct stat *status);

/* In hexadecimal; empty if it has none. */
char *flame_elf_get_build_id (Elf *self);

/* NULL if there is no such section, or it has no content. */
Elf_Data *flame_elf_find_section (Elf *self, const char *name);

/* Turns an offset in the file into the address of the code that lies there. */
gboolean flame_elf_find_code (Elf *self, guint64 offset, guint64 *address);

FlameDetail flame_elf_get_detail (Elf *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Elf, elf_end)
