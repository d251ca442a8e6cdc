#pragma once

#include "libflame/analysis/flame-table.h"

/* Fills in what only the timeline can tell: each row's percentiles and its slowest call. */
void flame_table_add_percentiles (FlameTable *self, const FlameRange *range);
