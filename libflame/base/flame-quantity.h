#pragma once

#include <glib.h>

typedef enum
{
  FLAME_QUANTITY_DURATION, /* in nanoseconds */
  FLAME_QUANTITY_SIZE,     /* in bytes */
  FLAME_QUANTITY_PERCENT,
  FLAME_QUANTITY_SAMPLING,
} FlameQuantity;

/* Reads @text as flame-units.h describes. Returns NULL, or what it should have been: "a size, such
 * as 64M". All but percentages are rounded. */
const char *flame_quantity_parse (FlameQuantity kind, const char *text, double *value);
