#pragma once

#include <glib.h>

typedef struct _FlamePreloading FlamePreloading;

/* Returns NULL, and says why on standard error, if there is no such library. */
FlamePreloading *flame_preloading_new (void);
void flame_preloading_free (FlamePreloading *self);

/* Takes @envp. */
GStrv flame_preloading_prepare_environ (FlamePreloading *self, GStrv envp);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FlamePreloading, flame_preloading_free)
