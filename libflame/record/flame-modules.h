#pragma once

#include "libflame/base/flame-module-file.h"

/* Code is stored as a module and an address in that module's file. It gets its name only when a
 * profile is collected, which may be in another process, after this one has died. */

/* The program or a library, as it is loaded here. */
typedef struct
{
  const char *name; /* as the loader has it, which for the program is empty */
  char build_id[FLAME_BUILD_ID_LENGTH + 1];
  guintptr bias;                /* what is added to the addresses in its file */
  guintptr code_start;          /* of the segment that has the address by which it was found */
  gconstpointer function_table; /* its section .eh_frame_hdr, or NULL */
  gsize function_table_size;
  guintptr first_start; /* of its first segment, as far as that comes from the file */
  guintptr first_end;
  guint64 n_unloads; /* in the whole process so far */
} FlameLoadedModule;

typedef void (*FlameModuleFunc) (const FlameLoadedModule *module, gpointer user_data);

/* Calls @func for the module that holds @code, if there is one. It stays loaded meanwhile. */
void flame_module_visit (guintptr code, FlameModuleFunc func, gpointer user_data);

/* Changes whenever a module is loaded or unloaded. */
guint64 flame_modules_get_generation (void);

void flame_modules_before_fork (void);
void flame_modules_after_fork (gboolean in_child);

/* The catalog's entry for a module. */
guint32 flame_module_intern (const FlameLoadedModule *self);

/* The entry of the module that holds @code, or 0 if none does, as for generated code. */
guint32 flame_module_locate (gconstpointer code, guint32 *address);

/* The row of the function around @code, or NULL. */
const FlameFunctionRow *flame_module_find_row (const FlameLoadedModule *self, guintptr code);

/* Where the function around @code, which lies in a module, begins; or NULL. Needs no symbols. */
gconstpointer flame_module_find_function (gconstpointer code);
