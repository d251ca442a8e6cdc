#pragma once

#include "libflame/collect/flame-capture-file.h"
#include "libflame/model/flame-builder.h"
#include "libflame/symbols/flame-symbols.h"

/* Turns the entries of one process's catalog, and addresses in its code, into a builder's labels.
 * Each is worked out once. */
typedef struct _FlameLabeller FlameLabeller;

FlameLabeller *flame_labeller_new (FlameCaptureFile *file, FlameBuilder *builder);
void flame_labeller_free (FlameLabeller *self);

/* "(other)" if the entry is damaged. */
guint32 flame_labeller_get_label (FlameLabeller *self, FlameSymbols *symbols, guint32 entry);

/* @stack, with the function at @stored's address and those that are inlined there added to it. */
guint32 flame_labeller_add_stack (FlameLabeller *self,
                                  FlameSymbols *symbols,
                                  guint32 stack,
                                  const FlameStoredFrame *stored);
