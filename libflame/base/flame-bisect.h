#pragma once

#include <glib.h>

/* The first index from @start to before @end at which @condition holds, or @end. @condition is an
 * expression in the index @i, and once it holds it must hold for every later index. O(log n). */
#define FLAME_BISECT(i, start, end, condition)                 \
  ({                                                           \
    gsize bisect_low = (start);                                \
    for (gsize bisect_high = (end); bisect_low < bisect_high;) \
      {                                                        \
        gsize i = bisect_low + (bisect_high - bisect_low) / 2; \
        if (condition)                                         \
          bisect_high = (i);                                   \
        else                                                   \
          bisect_low = (i) + 1;                                \
      }                                                        \
    bisect_low;                                                \
  })
