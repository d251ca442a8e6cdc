#pragma once

#include "libflame/model/flame-builder.h"

/* Adds the frames of @thread's samples to @copy as scopes. */
void
flame_stacks_lay_out (FlameThreadBuilder *copy, FlameProfile *profile, const FlameThread *thread);
