#pragma once

#include "libflame/collect/flame-symbols.h"

/* A program or library on disk, with its debug file. Either may be missing. */
typedef struct _FlameBinary FlameBinary;

FlameBinary *flame_binary_new (const char *path, const char *build_id);
void flame_binary_free (FlameBinary *self);

/* Appends what flame_symbols_find() gives, or nothing if no symbol covers @address. */
void flame_binary_find_symbols (FlameBinary *self, guint64 address, GArray *symbols);

guint64 flame_binary_find_function (FlameBinary *self, guint64 address);
