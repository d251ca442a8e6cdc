#pragma once

/* A word is atomic only at a multiple of its size, but some 32-bit ABIs put a 64-bit member at any
 * multiple of 4. So outside the capture, whose layout sees to it, such a member is FLAME_ALIGNED.
 * FLAME_WORD tells the compiler that it is, and -fsanitize=alignment then finds any that is not. */
#define FLAME_ALIGNED __attribute__ ((aligned (8)))
#ifdef __LP64__
#define FLAME_WORD(word) (&(word))
#else
#define FLAME_WORD(word) ((__typeof__ (word) *) __builtin_assume_aligned (&(word), sizeof (word)))
#endif

/* The atomic operations that docs/capture.md speaks of. GLib's own are all sequentially consistent,
 * which costs more than a whole scope may.
 *
 * LOAD and STORE order nothing: they only keep a word whole for a reader on another thread.
 * A thread that ACQUIREs a value also sees all that was written before that value was RELEASEd.
 * Where a comment says that a word "publishes" others, it is written and read in this way. */
#define FLAME_LOAD(word) __atomic_load_n (FLAME_WORD (word), __ATOMIC_RELAXED)
#define FLAME_STORE(word, value) __atomic_store_n (FLAME_WORD (word), (value), __ATOMIC_RELAXED)
#define FLAME_ACQUIRE(word) __atomic_load_n (FLAME_WORD (word), __ATOMIC_ACQUIRE)
#define FLAME_RELEASE(word, value) __atomic_store_n (FLAME_WORD (word), (value), __ATOMIC_RELEASE)

/* For a word that only this thread writes. */
#define FLAME_ADD(word, amount) FLAME_STORE (word, (word) + (amount))

/* These both acquire and release. On failure, SWAP leaves the value that it found in @expected. */
#define FLAME_FETCH_ADD(word, amount) \
  __atomic_fetch_add (FLAME_WORD (word), (amount), __ATOMIC_ACQ_REL)
#define FLAME_SWAP(word, expected, value)                                                    \
  __atomic_compare_exchange_n (FLAME_WORD (word), &(expected), (value), 0, __ATOMIC_ACQ_REL, \
                               __ATOMIC_ACQUIRE)

/* For sequence locks. No store after a WRITE_FENCE is seen before a store that precedes it, and no
 * load after a READ_FENCE is made before a load that precedes it. ThreadSanitizer refuses fences,
 * and does not need them, since every word that they order is atomic. */
#ifdef __SANITIZE_THREAD__
#define FLAME_WRITE_FENCE() __atomic_signal_fence (__ATOMIC_RELEASE)
#define FLAME_READ_FENCE() __atomic_signal_fence (__ATOMIC_ACQUIRE)
#else
#define FLAME_WRITE_FENCE() __atomic_thread_fence (__ATOMIC_RELEASE)
#define FLAME_READ_FENCE() __atomic_thread_fence (__ATOMIC_ACQUIRE)
#endif
