#pragma once

#include "libflame/formats/io/flame-slice.h"

/* The largest magnitude of a time or a weight in a file. Two of them add up without overflow. */
#define FLAME_MAX_FIXED (G_MAXINT64 / 2)

/* Both take a decimal number such as "-12.5e3", with nothing around it, in any locale. */

/* The number times 10^@n_decimals, rounded. A double would lose the nanoseconds of a time that
 * counts from 1970. */
gboolean flame_slice_to_fixed (FlameSlice self, guint n_decimals, gint64 *value);

/* Only a finite number. */
gboolean flame_slice_to_double (FlameSlice self, double *value);
