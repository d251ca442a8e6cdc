#pragma once

#include "libflame/formats/io/flame-output.h"

typedef struct
{
  double prune_percent; /* nodes and edges with less of the total time are left out */
  guint max_nodes;      /* of the rest, the heaviest are kept */
  guint max_edges;
} FlameDotLimits;

/* The call graph in Graphviz's language. @output is only told of the progress. */
char *flame_dot_generate (FlameProfile *profile, const FlameDotLimits *limits, FlameOutput *output);
