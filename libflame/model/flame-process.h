#pragma once

#include "libflame/base/flame-shared.h"

FLAME_SHARED_BEGIN

/* These values are stored in .flame files. */
typedef enum
{
  FLAME_PROBLEM_NONE,
  FLAME_PROBLEM_FOREIGN, /* an imported file tells of one that has no code here */
  FLAME_PROBLEM_DAMAGED,
  FLAME_PROBLEM_DIED,
  FLAME_PROBLEM_STOPPED,
  FLAME_PROBLEM_LOOP_HANGS,
  FLAME_PROBLEM_SCOPE_HANGS,
  FLAME_PROBLEM_SIGNAL = 256, /* plus the number of the signal that killed it */
} FlameProblem;

typedef struct
{
  gint64 pid;
  const char *name;
  const char *problem_text; /* only for FLAME_PROBLEM_FOREIGN */
  gboolean is_main;
  guint32 problem;
} FlameProcess;

/* NULL, or what completes "Worker 12 ...", as "died of signal 9 (SIGKILL)". */
char *flame_process_describe_problem (const FlameProcess *self);

FLAME_SHARED_END

/* The code for such a sentence, as traces and version 1 of .flame have them. */
FlameProblem flame_problem_parse (const char *text);
