#pragma once

#include "libflame/formats/flame-import.h"
#include "libflame/formats/sysprof/flame-sysprof.h"

/* Names the addresses in a capture from what it has itself. Any of that may come after the samples,
 * so add it all first. No file on this machine is opened. */
typedef struct _FlameSysprofNames FlameSysprofNames;

FlameSysprofNames *flame_sysprof_names_new (FlameImport *import);
void flame_sysprof_names_free (FlameSysprofNames *self);

void flame_sysprof_names_add_map (FlameSysprofNames *self, const SysprofCaptureMap *map);
void flame_sysprof_names_add_jit (FlameSysprofNames *self, guint64 address, const char *name);

/* A piece of a file that the capture holds. Those that have no symbols are passed over. */
void flame_sysprof_names_add_chunk (FlameSysprofNames *self, const char *path, FlameSlice chunk);

void flame_sysprof_names_prepare (FlameSysprofNames *self);
guint32 flame_sysprof_names_add_frame (FlameSysprofNames *self,
                                       gint32 pid,
                                       guint64 address,
                                       gboolean in_kernel,
                                       gboolean is_caller);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FlameSysprofNames, flame_sysprof_names_free)
