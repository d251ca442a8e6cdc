/* The steps that every changed copy of a profile shares. */

#include "libflame/analysis/flame-copy.h"

#include "libflame/analysis/flame-show.h"

FlameBuilder *
flame_copy_begin (FlameProfile *profile)
{
  FlameBuilder *builder = flame_builder_new ();

  *flame_builder_get_info (builder) = profile->info;
  flame_builder_copy_names (builder, profile);
  for (guint i = 0; i < profile->n_processes; i++)
    flame_builder_set_process (builder, &profile->processes[i]);
  for (guint i = 0; profile->warnings != NULL && profile->warnings[i] != NULL; i++)
    flame_builder_add_warning (builder, "%s", profile->warnings[i]);
  return builder;
}

FlameThreadBuilder *
flame_copy_add_thread (FlameBuilder *builder, const FlameThread *thread)
{
  FlameThreadBuilder *copy = flame_builder_add_thread (builder, thread->info.pid, thread->info.tid);

  *flame_thread_builder_get_info (copy) = thread->info;
  flame_thread_builder_set_name (copy, thread->name);
  for (guint i = 1; i < thread->n_paths; i++)
    flame_thread_builder_add_path (copy, thread->paths[i].parent, thread->paths[i].label);
  return copy;
}

FlameProfile *
flame_copy_finish (FlameBuilder *builder, FlameProfile *profile)
{
  g_autoptr (FlameProfile) copy = flame_builder_build (builder);

  return flame_profile_show (copy, profile->show, profile->folds_libraries);
}
