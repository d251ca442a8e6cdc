#pragma once

#include "libflame/model/flame-profile-private.h"

/* For each stack, the label that names its samples in the timeline: the innermost of the program's
 * own functions or, if there is none below main(), the innermost of all. Free with g_free(). */
guint32 *flame_profile_name_stacks (FlameProfile *profile);

/* An event for each run of samples that have one name and follow each other without a pause. Its id
 * is that label, and its CPU time is its length, or 0 if the thread was waiting. */
FlameSeries *flame_thread_list_runs (FlameProfile *profile,
                                     const FlameThread *thread,
                                     const guint32 *label_of_stack);
