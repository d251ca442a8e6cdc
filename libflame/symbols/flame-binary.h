#pragma once

#include "libflame/symbols/flame-dwarf.h"
#include "libflame/symbols/flame-elf.h"
#include "libflame/symbols/flame-resolver.h"

/* Any member may be NULL. */
struct _FlameBinary
{
  Elf *elf; /* NULL if the file is gone, or is not the one that ran */
  Elf *debug_elf;
  Elf *packed_elf; /* MiniDebugInfo: the symbols that stripping took, kept in a section of elf */
  FlameDwarf *dwarf;

  /*< private >*/
  FlameModuleState state;
  guint8 *unpacked;
  Elf *shared_elf; /* what dwz has moved out of several debug files */
};

FlameBinary *flame_binary_new (const FlameModule *module, const FlameDebugPlaces *places);
void flame_binary_free (FlameBinary *self);

FlameModuleState flame_binary_get_state (FlameBinary *self);
