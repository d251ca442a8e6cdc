#pragma once

/* How the commands that end in a new recording save it. "-" takes the .flame format. */

#include "libflame/flame-profile.h"

/* Whether @path names a format and can be written. Leaves it as it is. */
gboolean flame_check_recording_path (const char *path, GError **error);

/* Saves, and then tells on standard error where the file is and what the worst stalls were. */
gboolean flame_save_recording (FlameProfile *profile, const char *path, GError **error);
