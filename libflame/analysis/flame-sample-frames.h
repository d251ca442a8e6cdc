#pragma once

#include "libflame/model/flame-profile-private.h"

/* The labels of the frames of @sample, outermost first. The first @n_outside of them lie around its
 * innermost scope, or are the function that this scope is named after: only the rest belong below
 * the scope. With no scope open, none is outside. Unless the profile shows samples alone, the rest
 * may have kinds of work in the place of addresses. */
GArray *flame_sample_list_frames (FlameProfile *profile,
                                  const FlameThread *thread,
                                  const FlameSample *sample,
                                  guint *n_outside);

/* Whether one of the scopes of @path is named after the function with the label @function. */
gboolean flame_path_names_function (FlameProfile *profile,
                                    const FlameThread *thread,
                                    guint32 path,
                                    guint32 function);
