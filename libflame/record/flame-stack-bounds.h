#pragma once

/* Where the calling thread's own stack lies, as opposed to those of its fibers. Asking libc would
 * allocate and read /proc; this is safe in a signal handler. */

#include <glib.h>
#include <pthread.h>
#include <sys/auxv.h>

/* The usual size. What lies deeper in a larger stack is taken for a fiber's. */
#define FLAME_MAX_STACK_SIZE ((guintptr) 8 << 20)

/* The top of the stack that @address would lie in, or 0. The kernel puts the program's name at the
 * top of the first thread's stack, and glibc and musl put a thread's descriptor at the top of any
 * other. */
static inline guintptr
flame_stack_find_top (guintptr address)
{
  guintptr first_top = getauxval (AT_EXECFN);
  guintptr own_top = (guintptr) pthread_self ();

  if (first_top - address < FLAME_MAX_STACK_SIZE)
    return first_top;
  return own_top - address < FLAME_MAX_STACK_SIZE ? own_top : 0;
}

static inline gboolean
flame_stack_holds (guintptr address)
{
  return flame_stack_find_top (address) != 0;
}
