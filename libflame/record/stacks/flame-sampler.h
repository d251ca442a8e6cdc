#pragma once

#include "libflame/record/stacks/flame-target.h"

/* The threads that the watcher samples. For the watcher alone. */

/* @may_keep_files is FALSE if its descriptors are the program's too. */
void flame_sampler_init (gboolean may_keep_files);
void flame_sampler_close_all (void);

/* Marks a thread as one with a loop, and adds it if it is new. NULL if there is no room. */
FlameTarget *flame_sampler_follow (GPid tid);

/* NULL if that thread is none. */
FlameTarget *flame_sampler_find (GPid tid);

FlameTarget *flame_sampler_get_next (FlameTarget *previous);

#define FLAME_FOR_EACH_TARGET(name) /* NOLINTNEXTLINE(bugprone-macro-parentheses) */ \
  for (FlameTarget *name = NULL; (name = flame_sampler_get_next (name));)

#define FLAME_FOR_EACH_LOOP(name) \
  FLAME_FOR_EACH_TARGET (name)    \
    if ((name)->is_followed)

/* Looks at every thread, and finds new ones if @expects_new or the process's CPU time shows that
 * there must be some. Returns the CPU time that the program has used since the last call. */
gint64 flame_sampler_look_at_all (guint64 now, gboolean expects_new);

/* After that: also finds the threads that are new or have run, for however short a time. */
void flame_sampler_look_closer (guint64 now);

/* After that: see flame_target_sample(). Threads that have ended are closed. */
void flame_sampler_sample_all (gint64 period_ns);

void flame_sampler_after_fork (void);
