#pragma once

#include "libflame/analysis/flame-show.h"
#include "libflame/analysis/flame-tree.h"

#define FLAME_CAPTION_ROOT "(all)"

/* One printable line that is never blank, and that XML can hold once it is escaped. */
char *flame_caption_for_name (const char *name);
char *flame_caption_for_profile (FlameProfile *profile);

/* "12.4 ms (12.5%)" */
char *flame_caption_for_time (gint64 part_ns, gint64 whole_ns);

/* "1,204 calls", or "" if none were counted. */
char *flame_caption_for_calls (FlameProfile *profile, gint64 n_calls);

/* "1.2 s in scopes · 4.5 s recorded · main + 1 worker" */
char *flame_caption_summarize (const FlameTree *tree);

/* What to say in place of an empty graph or table. */
const char *flame_caption_for_nothing (FlameProfile *profile);

/* At most @n_chars characters, the last of them an ellipsis if some are missing. */
char *flame_caption_shorten (const char *caption, guint n_chars);

/* Lines of at most @n_chars characters, broken at spaces where there are any. */
GStrv flame_caption_wrap (const char *caption, guint n_chars);
