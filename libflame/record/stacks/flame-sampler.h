#pragma once

#include <glib.h>
#include <time.h>

/* In DWARF's numbering for x86-64. */
#define FLAME_REGISTER_FRAME 6
#define FLAME_REGISTER_STACK 7
#define FLAME_REGISTER_CODE 16
#define FLAME_N_REGISTERS 17

/* A thread at one moment. */
typedef struct
{
  guint32 path;
  gboolean is_asleep;
  guint32 known_registers; /* a bit for each; the kernel tells only two of a sleeping thread */
  guint64 registers[FLAME_N_REGISTERS];
  guint64 stack_start; /* the address from which the stack was copied */
  gsize stack_size;
  guint8 stack[256 * 1024];
} FlameSnapshot;

typedef struct
{
  GPid tid;
  clockid_t cpu_clock;
  const guint32 *path;
} FlameTarget;

/* Takes a snapshot of another thread of this process, without ever interrupting a system call.
 * One that is asleep is read through /proc. One that runs gets SIGURG from a timer on its own CPU
 * time, which the kernel raises only on the way back to user space; if the program handles or
 * blocks that signal, there is no stack.
 *
 * For one thread to call. The snapshot holds until the next call. NULL if the thread changed
 * between running and sleeping meanwhile. */
const FlameSnapshot *flame_sampler_take (const FlameTarget *target);

void flame_sampler_after_fork (void);
