#pragma once

#include <glib-object.h>

#include <libflame/flame-version.h>

G_BEGIN_DECLS

/**
 * FlameProfile:
 *
 * What was recorded: the scopes, samples, frames, marks and stalls of every thread and process.
 *
 * A profile never changes, so any thread may use it. Get one from [func@Flame.collect] or
 * [func@Flame.Profile.load].
 */
#define FLAME_TYPE_PROFILE (flame_profile_get_type ())

FLAME_AVAILABLE_IN_ALL
G_DECLARE_FINAL_TYPE (FlameProfile, flame_profile, FLAME, PROFILE, GObject)

FLAME_AVAILABLE_IN_ALL
FlameProfile *flame_profile_load (const char *path, GError **error);

FLAME_AVAILABLE_IN_ALL
gboolean flame_profile_save (FlameProfile *self, const char *path, GError **error);

G_END_DECLS
