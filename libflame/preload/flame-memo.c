/* Adds to a table that has no lock. */

#include "libflame/preload/flame-memo.h"

#include <errno.h>

/* Half of the slots stay empty, which keeps every search short. */
#define MAX_ENTRIES (FLAME_MEMO_SIZE / 2)

gboolean
flame_memo_is_full (FlameMemo *self)
{
  return __atomic_load_n (&self->n_entries, __ATOMIC_RELAXED) >= MAX_ENTRIES;
}

static gboolean
reserve_entry (FlameMemo *self)
{
  /* Only a count: it orders nothing. The first test keeps it from wrapping around. */
  return !flame_memo_is_full (self) &&
         __atomic_fetch_add (&self->n_entries, 1, __ATOMIC_RELAXED) < MAX_ENTRIES;
}

/* Threads that race to add one key each get a slot of their own, and searches find the first. */
gpointer
flame_memo_add (FlameMemo *self, FlameMemoKey key, FlameMemoFunc make, gconstpointer data)
{
  int saved_errno = errno;
  FlameMemoEntry *entry;
  FlameMemoEntry *found;
  gpointer value;
  gsize i;

  if (!reserve_entry (self))
    return NULL;

  entry = g_new (FlameMemoEntry, 1);
  entry->key = key;
  entry->value = value = make (key, data);

  /* Publishes the entry and its value. */
  i = flame_memo_probe (self, key, &found) - self->slots;
  while (!g_atomic_pointer_compare_and_exchange (&self->slots[i], NULL, entry))
    i = (i + 1) % FLAME_MEMO_SIZE;

  errno = saved_errno;
  return value;
}

void
flame_memo_clear_values (FlameMemo *self)
{
  for (gsize i = 0; i < FLAME_MEMO_SIZE; i++)
    {
      /* Acquires the entry. A NULL publishes nothing. */
      FlameMemoEntry *entry = __atomic_load_n (&self->slots[i], __ATOMIC_ACQUIRE);

      if (entry != NULL)
        __atomic_store_n (&entry->value, NULL, __ATOMIC_RELAXED);
    }
}
