#pragma once

#include "libflame/collect/flame-source.h"
#include "libflame/collect/flame-symbols.h"
#include "libflame/model/flame-builder.h"

/* Turns the entries of one process's catalog, and addresses in its code, into a builder's labels.
 * Each is worked out once. */
typedef struct _FlameNames FlameNames;

FlameNames *flame_names_new (FlameSource *source, FlameBuilder *builder);
void flame_names_free (FlameNames *self);

/* "(other)" if the entry is damaged. */
guint32 flame_names_get_label (FlameNames *self, FlameSymbols *symbols, guint32 entry);

/* Appends the labels of the function at @address and of those inlined there, outermost first. */
void flame_names_add_frames (FlameNames *self,
                             FlameSymbols *symbols,
                             guint32 module,
                             guint32 address,
                             GArray *frames);
