#pragma once

#include "gtk-viewer/document/flame-table-model.h"

/* The branches that the user has opened or closed, by the names along their paths, so that they
 * stay so in later trees. It is never changed, since another thread reads it; NULL has none. */
typedef GHashTable FlameBranches;

/* A copy of @self in which @node is open or closed, and all its ancestors are open. */
FlameBranches *
flame_branches_with (FlameBranches *self, const FlameTree *tree, guint32 node, gboolean is_open);

/* Makes a line for each node of the model's tree that lies in no closed branch. With @matches,
 * only for the matches, their callers and their callees. */
void flame_table_model_fill_tree (FlameTableModel *self,
                                  const FlameMatches *matches,
                                  FlameBranches *branches);
