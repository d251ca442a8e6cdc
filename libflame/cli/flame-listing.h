#pragma once

#include "libflame/analysis/flame-findings.h"

/* Lines of printable text: the start-ups, and then the stalls, worst first. */
char *flame_format_stall_list (FlameProfile *profile);

/* The same for the figures and the first @limit findings, or all if that is 0. */
char *flame_format_summary (const FlameSummary *summary, guint limit);
