#pragma once

#include <glib.h>

/* Code is stored as a module and an address in that module's file. It gets its name only when a
 * profile is collected, which may be in another process, after this one has died. */

#define FLAME_BUILD_ID_LENGTH 64

/* The program or a library, as it is loaded here. */
typedef struct
{
  const char *name; /* opens it, unless it is the kernel's vDSO */
  char build_id[FLAME_BUILD_ID_LENGTH + 1];
  guintptr start;
  guintptr end;
  guintptr bias;     /* what is added to the addresses in its file */
  guint64 n_changes; /* how often any module has been loaded or unloaded */
} FlameModule;

/* Returns TRUE to stop. No module is unloaded while it runs. */
typedef gboolean (*FlameModuleFunc) (const FlameModule *module, gpointer user_data);

void flame_modules_foreach (FlameModuleFunc func, gpointer user_data);
void flame_modules_before_fork (void);
void flame_modules_after_fork (gboolean in_child);

/* The catalog's entry for a module. */
guint32 flame_module_intern (const FlameModule *self);

/* The entry of the module that holds @code, or 0 if none does, as for generated code. */
guint32 flame_module_locate (gconstpointer code, guint32 *address);

/* Where the function around @code begins, or NULL. It needs no symbols, but must stay loaded. */
gconstpointer flame_find_function (gconstpointer code);

/* Whether it is a library of the system or the toolkit, and so not for the user to mend. */
gboolean flame_module_is_system (const char *path);

/* In hexadecimal; cut to fit. */
void
flame_format_build_id (const guint8 *build_id, gsize size, char text[FLAME_BUILD_ID_LENGTH + 1]);
