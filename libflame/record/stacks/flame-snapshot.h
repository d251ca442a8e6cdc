#pragma once

#include "libflame/cpu/flame-cpu.h"
#include "libflame/record/flame-interpreter.h"
#include "libflame/record/scopes/flame-recorder.h"

/* How much of a stack is copied, where we do the copying. */
#define FLAME_MAX_STACK_COPY ((gsize) 256 * 1024)

#define FLAME_REGISTER_BIT(number) (G_GUINT64_CONSTANT (1) << (number))
#define FLAME_ALL_REGISTERS (FLAME_REGISTER_BIT (FLAME_N_REGISTERS) - 1)

/* A thread at one moment. */
typedef struct
{
  guint64 time;
  FlameSighting scope;
  guint64 known_registers; /* a bit for each; the kernel tells only two of a sleeping thread */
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
