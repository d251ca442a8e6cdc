#pragma once

#include "flame-config.h"
#include "libflame/formats/flame-format.h"

#if FLAME_HAVE_SYSPROF
#define FLAME_IF_SYSPROF(row) row
#else
#define FLAME_IF_SYSPROF(row)
#endif

#if FLAME_HAVE_PPROF
#define FLAME_IF_PPROF(row) row
#else
#define FLAME_IF_PPROF(row)
#endif

/* Every format, in the order that people see them and that input is tried in. The row for ID stands
 * for the flame_format_ID that flame-format-ID.c defines, here or in a folder below. Those that are
 * only read have rows of the second kind. */
/* clang-format off */
#define FLAME_FORMATS(ROW, READ_ONLY) \
  ROW (flame) \
  ROW (bfg) \
  ROW (speedscope) \
  READ_ONLY (cpuprofile) \
  ROW (trace) \
  FLAME_IF_SYSPROF (ROW (sysprof)) \
  FLAME_IF_PPROF (ROW (pprof)) \
  READ_ONLY (perf) \
  ROW (folded) \
  ROW (callgrind) \
  ROW (pstats) \
  ROW (dot) \
  ROW (png) \
  ROW (html) \
  ROW (svg) \
  ROW (text) \
  /* end */
/* clang-format on */

#define FLAME_DECLARE_FORMAT(id) extern const FlameFormat flame_format_##id;
FLAME_FORMATS (FLAME_DECLARE_FORMAT, FLAME_DECLARE_FORMAT)

/* Like flame_format_list(), but with those that are only read. */
extern const FlameFormat *const flame_all_formats[];
