/* The choice between scopes, samples and both. */

#include "libflame/analysis/flame-show.h"

FlameProfile *
flame_profile_show (FlameProfile *self, FlameShow show, gboolean folds_libraries)
{
  FlameProfile *copy;

  if (show == self->show && folds_libraries == self->folds_libraries)
    return g_object_ref (self);

  copy = flame_profile_filter (self, NULL, NULL);
  copy->show = show;
  copy->folds_libraries = folds_libraries;
  return copy;
}

const char *
flame_show_get_id (FlameShow show)
{
  static const char *const ids[FLAME_N_SHOWS] = {
    [FLAME_SHOW_BOTH] = "both",
    [FLAME_SHOW_SCOPES] = "scopes",
    [FLAME_SHOW_SAMPLES] = "samples",
  };

  return ids[show];
}

gboolean
flame_profile_has_samples (FlameProfile *self)
{
  for (guint i = 0; i < self->n_threads; i++)
    if (self->threads[i]->n_sample_totals > 0)
      return TRUE;
  return FALSE;
}

/* Weighted stacks are shown in any case, be they samples or laid out as scopes. */
gboolean
flame_profile_shows_samples (FlameProfile *self)
{
  return (self->show != FLAME_SHOW_SCOPES || self->info.flags & FLAME_PROFILE_SAMPLED) &&
         flame_profile_has_samples (self);
}

gboolean
flame_profile_shows_scopes (FlameProfile *self)
{
  return self->show != FLAME_SHOW_SAMPLES ||
         (self->info.flags & FLAME_PROFILE_SAMPLED && !flame_profile_has_samples (self));
}

gboolean
flame_profile_counts_calls (FlameProfile *self)
{
  if (self->info.flags & FLAME_PROFILE_SAMPLED || !flame_profile_shows_scopes (self))
    return FALSE;
  return flame_profile_get_main_thread (self) != NULL || !flame_profile_shows_samples (self);
}
