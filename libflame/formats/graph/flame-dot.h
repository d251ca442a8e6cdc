#pragma once

#include "libflame/model/flame-profile-private.h"

/* What a call graph leaves out: all that has less of the total, and the lightest past a count. */
typedef struct
{
  double prune_percent;
  guint max_nodes;
  guint max_edges;
} FlameDotLimits;

/* Takes the next piece. FALSE means that no more are wanted. */
typedef gboolean (*FlameDotSink) (const char *text,
                                  gsize n_done,
                                  gsize n_total,
                                  gpointer user_data);

/* The call graph in Graphviz's language. */
void flame_dot_generate (FlameProfile *profile,
                         const FlameDotLimits *limits,
                         FlameDotSink sink,
                         gpointer user_data);
