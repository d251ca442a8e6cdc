#pragma once

#include <gelf.h>

#include "libflame/symbols/flame-resolver.h"

struct _FlameBinary
{
  gboolean is_system;
  Elf *elf; /* NULL if the file is gone, or has another build id */
  Elf *debug_elf;
};

FlameBinary *flame_binary_new (const char *path, const char *build_id);
void flame_binary_free (FlameBinary *self);
