#pragma once

#include "libflame/analysis/flame-table.h"

/* The lengths of stalls, start-ups or frames, from which they get the figures of a scope. */
typedef struct
{
  GArray *listed; /* gint64 */
  gint64 count;
  gint64 total_ns;
  gint64 twice_ns;    /* what total_ns has twice, as of a stall within a spin */
  gint64 unlisted_ns; /* none that is not listed is longer */
} FlameLengths;

FlameLengths flame_lengths_init (void);
void flame_lengths_clear (FlameLengths *self);

void flame_lengths_add (FlameLengths *self, gint64 length_ns);

/* With none, every figure is unknown. */
FlameFigure flame_lengths_get_figure (FlameLengths *self, FlameColumn column);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (FlameLengths, flame_lengths_clear)
