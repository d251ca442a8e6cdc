#pragma once

#include "libflame/model/flame-profile-private.h"

/* @labels are those of the frames of @sample, of which the first @n_outside are not inside its
 * innermost scope. Where the rest have no name of the application's to go by, this adds the kinds
 * of work among them, and takes the addresses of libraries out. */
void flame_sample_name_work (FlameProfile *profile,
                             const FlameThread *thread,
                             const FlameSample *sample,
                             GArray *labels,
                             guint n_outside);

/* Such a label is neither the application's nor a library's. */
static inline gboolean
flame_label_is_work (FlameProfile *profile, guint32 label)
{
  for (FlameWork work = 1; work < FLAME_N_WORKS; work++)
    if (label != 0 && label == profile->work_labels[work])
      return TRUE;
  return FALSE;
}

/* Whether @scope is a handler in a stripped library. Its emission says more than its address. */
static inline gboolean
flame_scope_is_nameless_handler (const FlameLabel *scope)
{
  return scope->flags & FLAME_LABEL_SYSTEM && scope->flags & FLAME_LABEL_ADDRESS &&
         g_str_has_prefix (scope->name, FLAME_PREFIX_SLOT);
}

/* Where samples tell what a handler did, graphs show one that has only an address as a part of its
 * emission. */
static inline gboolean
flame_path_is_part_of_parent (FlameProfile *profile, const FlameThread *thread, guint32 path)
{
  return profile->show == FLAME_SHOW_BOTH && thread->n_sample_totals > 0 &&
         thread->paths[path].parent != FLAME_ROOT_PATH &&
         flame_scope_is_nameless_handler (flame_profile_get_path_label (profile, thread, path));
}
