#pragma once

#include "libflame/record/flame-interpreter.h"
#include "libflame/record/scopes/flame-recorder.h"

/* Elsewhere, a sample has the scopes that were open and no stack. */
#ifdef __x86_64__
#define FLAME_HAVE_STACKS 1
#else
#define FLAME_HAVE_STACKS 0
#endif

/* In DWARF's numbering for x86-64. */
#define FLAME_REGISTER_FRAME 6
#define FLAME_REGISTER_STACK 7
#define FLAME_REGISTER_CODE 16
#define FLAME_N_REGISTERS 17

/* How much of a stack is copied, where we do the copying. */
#define FLAME_MAX_STACK_COPY ((gsize) 256 * 1024)

/* A thread at one moment. */
typedef struct
{
  guint64 time;
  FlameSighting scope;
  guint32 known_registers; /* a bit for each; the kernel tells only two of a sleeping thread */
  guint64 registers[FLAME_N_REGISTERS];

  /* The stack from its pointer upwards. It begins at memory[offset], and wraps around at the mask.
   */
  const guint8 *memory;
  gsize offset;
  gsize mask;
  gsize size;
  gboolean is_cut; /* the stack may go on past the copy */

  const FlameScriptStack *script; /* NULL if the thread is in no interpreter */
} FlameSnapshot;
