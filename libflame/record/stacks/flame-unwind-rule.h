#pragma once

#include "libflame/record/flame-modules.h"
#include "libflame/record/stacks/flame-snapshot.h"

enum
{
  /* Below these, the base of a place is the register with that number. */
  FLAME_BASE_FRAME = FLAME_N_REGISTERS, /* the frame's address, which DWARF calls the CFA */
  FLAME_BASE_UNCHANGED,                 /* the register still has the caller's value */
  FLAME_BASE_LOST,
};

/* A value, which is base + offset or, if it is indirect, the word at that address. */
typedef struct
{
  gint32 offset;
  guint8 base;
  guint8 is_indirect;
} FlamePlace;

/* How to get from a function's registers, at one address in it, to those of its caller. */
typedef struct
{
  FlamePlace frame;
  FlamePlace registers[FLAME_N_REGISTERS];
  gboolean is_signal_return; /* the caller was interrupted, and made no call */
} FlameUnwindRule;

/* FALSE if @module has no rule for @code, or one of a kind that is not understood. */
gboolean
flame_unwind_rule_find (FlameUnwindRule *self, const FlameLoadedModule *module, guintptr code);

/* For code that a signal's handler returns to, with the registers at @offset on the stack. */
void flame_unwind_rule_init_for_signal (FlameUnwindRule *self, gsize offset);
