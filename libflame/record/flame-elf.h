#pragma once

#include <gelf.h>
#include <glib.h>

/* NULL unless it is a regular ELF file with that build id, if one is given. Keeps no descriptor. */
Elf *flame_elf_open (const char *path, const char *build_id);

/* Where the function around @address begins, by the unwinding tables, which stripping leaves in.
 * Gives @address itself if they do not say. */
guint64 flame_elf_find_function (Elf *elf, guint64 address);
