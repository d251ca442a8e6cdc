#pragma once

#include "libflame/analysis/flame-findings.h"
#include "libflame/formats/html/flame-page-writer.h"

/* The member "frames". @filter, which may be NULL, chooses the rows of their tables. */
void
flame_page_put_frames (FlamePageWriter *writer, const FlameSummary *summary, const char *filter);
