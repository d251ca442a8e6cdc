#pragma once

#include <glib.h>

#define FLAME_MEMO_BITS 14
#define FLAME_MEMO_SIZE (1 << FLAME_MEMO_BITS)

typedef struct
{
  guint64 a;
  guint64 b;
} FlameMemoKey;

typedef struct
{
  FlameMemoKey key;
  gpointer value;
} FlameMemoEntry;

/* A table that only grows, up to a cap. It has no lock, so any thread may use it at any moment, a
 * forked child too. All zeros is an empty one. */
typedef struct
{
  guint n_entries;
  FlameMemoEntry *slots[FLAME_MEMO_SIZE];
} FlameMemo;

/* Makes a value that is never freed. */
typedef gpointer (*FlameMemoFunc) (FlameMemoKey key, gconstpointer user_data);

gpointer flame_memo_add (FlameMemo *self, FlameMemoKey key, FlameMemoFunc make, gconstpointer data);

gboolean flame_memo_is_full (FlameMemo *self);

/* Sets every value to NULL. The keys stay, and flame_memo_find() gives their places. */
void flame_memo_clear_values (FlameMemo *self);

static inline guint64
flame_memo_mix (guint64 hash, guint64 word)
{
  return (hash ^ (hash >> 29) ^ word) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
}

/* The slot that holds @key, or else the empty one where it belongs. There is always one. */
static inline FlameMemoEntry **
flame_memo_probe (FlameMemo *self, FlameMemoKey key, FlameMemoEntry **entry)
{
  gsize i = flame_memo_mix (flame_memo_mix (0, key.a), key.b) >> (64 - FLAME_MEMO_BITS);

  /* Acquires the entry and its value. */
  while ((*entry = __atomic_load_n (&self->slots[i], __ATOMIC_ACQUIRE)) != NULL &&
         ((*entry)->key.a != key.a || (*entry)->key.b != key.b))
    i = (i + 1) % FLAME_MEMO_SIZE;
  return &self->slots[i];
}

/* Where the value for @key is, or NULL if it has not been added. */
static inline gpointer *
flame_memo_find (FlameMemo *self, FlameMemoKey key)
{
  FlameMemoEntry *entry;

  flame_memo_probe (self, key, &entry);
  return G_LIKELY (entry != NULL) ? &entry->value : NULL;
}

/* The value for @key, made if it is new. NULL if it is new and the table is full. Keeps errno. */
static inline gpointer
flame_memo_get (FlameMemo *self, FlameMemoKey key, FlameMemoFunc make, gconstpointer data)
{
  FlameMemoEntry *entry;

  flame_memo_probe (self, key, &entry);
  return G_LIKELY (entry != NULL) ? entry->value : flame_memo_add (self, key, make, data);
}
