#pragma once

#include <glib.h>

/* Where threads are sampled with a signal, this gives the calling thread a stack to handle it on,
 * unless it has one: the thread may be on a fiber's stack, with no room for the kernel's frame.
 * @memory is NULL at first, and serves one thread after another. */
void flame_signal_stack_install (gpointer *memory);
void flame_signal_stack_remove (gpointer memory);
