#pragma once

/* The steps of making a changed copy of a profile. Labels, stacks and paths keep their numbers. */

#include "libflame/model/flame-builder.h"

/* A builder with all of @profile but its threads. */
FlameBuilder *flame_copy_begin (FlameProfile *profile);

/* Adds a thread with the name, the info and the paths of @thread, but with no tallies or events. */
FlameThreadBuilder *flame_copy_add_thread (FlameBuilder *builder, const FlameThread *thread);

/* The copy, which shows what @profile shows. */
FlameProfile *flame_copy_finish (FlameBuilder *builder, FlameProfile *profile);
