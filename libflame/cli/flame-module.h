#pragma once

/* The preload module, as a command's environment names it. */

#include <glib.h>

typedef struct _FlameModule FlameModule;

/* Returns NULL, and says why on standard error, if there is no module to use. */
FlameModule *flame_module_new (void);
void flame_module_free (FlameModule *self);

/* Takes @envp. */
GStrv flame_module_prepare_environ (FlameModule *self, GStrv envp);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FlameModule, flame_module_free)
