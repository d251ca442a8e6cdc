#pragma once

#include "libflame/capture/flame-capture.h"
#include "libflame/record/stacks/flame-unwind-rule.h"

/* What is known of one address in the code. */
typedef struct
{
  guintptr code;
  FLAME_ALIGNED guint64 generation; /* of the modules; it holds only while that is the same */
  guintptr function;                /* where the function around it begins, or 0 */
  FlameStoredFrame frame;           /* its module is 0 if stacks leave it out */
  guint8 last_bytes[8];             /* the code up to and including this address */
  gboolean has_rule;
  FlameUnwindRule rule;
} FlameSpot;

/* All of these are for the unwinder's thread. Call the first before each stack. */
void flame_spots_update (void);

/* Valid until the next call of any function here. */
const FlameSpot *flame_spot_find (guintptr code);

/* Whether the instruction before @code is a system call. */
gboolean flame_code_follows_system_call (guintptr code);

/* Whether the instruction before @return_address may have called the function at @callee. */
gboolean flame_code_may_have_called (guintptr return_address, guintptr callee);

/* FALSE if that instruction is no call. @callee is 0 where the code does not name one. */
gboolean flame_code_find_callee (guintptr return_address, guintptr *callee);

/* Gives @rule if the code at @address has no tables, and is what signal handlers return to. */
const FlameUnwindRule *flame_code_find_signal_rule (guintptr address, FlameUnwindRule *rule);
