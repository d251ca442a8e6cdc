#pragma once

#include "libflame/model/flame-profile-private.h"

FLAME_SHARED_BEGIN

/* What every view and report must tell its reader, a sentence each: when and how much of the
 * timeline was dropped, which processes have a problem, and what the figures leave out. */
GStrv flame_profile_get_notes (FlameProfile *self);

/* "main", "main + 3 workers", "2 workers" */
char *flame_profile_describe_sources (FlameProfile *self);

/* "Main loop: busy for 310 ms and idle for 1.2 s, with 2 stalls.", or NULL if none ran. */
char *flame_profile_describe_loop (FlameProfile *self);

/* "Sampled with perf events, 998 times in a second of CPU time.", or NULL unless all threads were.
 * It is no note, since nothing is amiss. */
char *flame_profile_describe_sampling (FlameProfile *self);

/* "main", "pool-app (4711)" */
char *flame_thread_describe (const FlameThread *self);

FLAME_SHARED_END
