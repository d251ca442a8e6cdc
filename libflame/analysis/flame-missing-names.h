#pragma once

#include "libflame/model/flame-profile-private.h"

/* Adds a note for each reason why functions have only addresses, with the modules and the remedy.
 */
void flame_profile_note_missing_names (FlameProfile *self, GPtrArray *notes);
