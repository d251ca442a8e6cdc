#pragma once

#include "libflame/formats/flame-format.h"

/* Work on another thread, as the user sees it. Ref-counted. */
typedef struct
{
  char *title;
  FlameMonitor monitor;
  gboolean finished; /* only the main thread reads and writes this */

  /*< private >*/
  int permille;
} FlameJob;

/* Takes @title. */
FlameJob *flame_job_new (char *title);
FlameJob *flame_job_ref (FlameJob *self);
void flame_job_unref (FlameJob *self);

/* From 0 to 1, or negative if not known. */
double flame_job_get_fraction (FlameJob *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FlameJob, flame_job_unref)
