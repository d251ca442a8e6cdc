#pragma once

/* GLib's atomics are all sequentially consistent, which costs more than a whole scope may.
 *
 * LOAD and STORE order nothing: they only keep a word whole for a reader on another thread.
 * Whoever ACQUIREs a value sees all that was written before it was RELEASEd. */
#define FLAME_LOAD(word) __atomic_load_n (&(word), __ATOMIC_RELAXED)
#define FLAME_STORE(word, value) __atomic_store_n (&(word), (value), __ATOMIC_RELAXED)
#define FLAME_ACQUIRE(word) __atomic_load_n (&(word), __ATOMIC_ACQUIRE)
#define FLAME_RELEASE(word, value) __atomic_store_n (&(word), (value), __ATOMIC_RELEASE)

/* For a word that only this thread writes. */
#define FLAME_ADD(word, amount) FLAME_STORE (word, (word) + (amount))

/* These both acquire and release. On failure, SWAP leaves the value that it found in @expected. */
#define FLAME_FETCH_ADD(word, amount) __atomic_fetch_add (&(word), (amount), __ATOMIC_ACQ_REL)
#define FLAME_SWAP(word, expected, value) \
  __atomic_compare_exchange_n (&(word), &(expected), (value), 0, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)
