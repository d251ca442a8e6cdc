#pragma once

/* The sites of scopes that nobody wrote. Each is made when it is first needed; past a cap, new
 * ones share a coarser name. What belongs to the profiler's own libraries is "(profiler)". */

#include <glib-object.h>

#include "libflame/record/flame-hooks.h"

FlameSite *flame_auto_site_get_profiler (void);

/* @kind is FLAME_SITE_SCOPE or FLAME_SITE_SLOT. */
FlameSite *flame_auto_site_get_function (guint32 kind, gconstpointer function);

/* NULL if there is no such type or signal. */
FlameSite *flame_auto_site_get_emission (GType type, guint signal_id, GQuark detail);

/* "GtkLabel.measure". @method is a constant. */
FlameSite *flame_auto_site_get_method (GType type, const char *method);

/* "GBinding to GtkLabel:label". @property is interned. */
FlameSite *flame_auto_site_get_binding (GType type, const char *property);

/* Whether @function lies in none of the system's libraries. */
gboolean flame_auto_site_is_application (gconstpointer function);

/* @name may be NULL. Returns NULL for the recorder's own source. */
FlameSite *flame_auto_site_get_source (const char *name, gconstpointer function);

/* The token of a scope that is named after @function, or 0. A slot outlives the call at @frame. */
static inline FlameToken
flame_auto_site_begin_function (guint32 kind, gconstpointer function, gconstpointer frame)
{
  return flame_is_recording () ? flame_hooks_begin (flame_auto_site_get_function (kind, function),
                                                    frame, kind != FLAME_SITE_SLOT)
                               : 0;
}
