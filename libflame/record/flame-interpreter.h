#pragma once

/* How the preload module lets the recorder see into an interpreter. A script is the code that the
 * interpreter runs; its functions are entries in the catalog, with a name, a file and a line. */

#include "libflame/capture/flame-atomic.h"
#include "libflame/record/flame-hooks.h"

#define FLAME_MAX_SCRIPT_DEPTH 200

typedef struct
{
  /* On the thread's own stack, in the native call that runs it. The outermost frames of a stack
   * that is cut may have 0, and then take the place of the interpreter's next. */
  guintptr position;

  guintptr function; /* this and the next mean something to the interpreter alone */
  guint64 stamp;
} FlameScriptFrame;

typedef enum
{
  FLAME_SCRIPT_STACK_READY,
  FLAME_SCRIPT_STACK_AWAITED, /* the thread will fill it in as soon as it safely can */
  FLAME_SCRIPT_STACK_FILLING, /* whoever swaps AWAITED for this must make it READY */
} FlameScriptStackState;

typedef struct
{
  int state;                     /* publishes the frames */
  gint64 cpu_ns;                 /* the thread's CPU time when it became AWAITED */
  void (*wake) (void);           /* to be called when it has become READY after that */
  gboolean is_cut;               /* the outer frames did not fit */
  gboolean is_in_generated_code; /* or may be, so that the native stack is expected to break off */
  guint n_frames;
  FlameScriptFrame frames[FLAME_MAX_SCRIPT_DEPTH]; /* innermost first */
} FlameScriptStack;

/* Copies the program's memory, or fails if any of it is not there. */
typedef gboolean (*FlameReadFunc) (guintptr address, gpointer buffer, gsize size);

/* None of these may allocate, wait, or follow the interpreter's pointers other than with @read. */
typedef struct
{
  /* On the watcher. What stands for that thread in the interpreter, or 0. */
  guintptr (*find_thread) (GPid tid, FlameReadFunc read);

  /* In a signal handler on the thread itself, or on the watcher while the thread sleeps. The thread
   * may have left the interpreter since it was found. Only in the first case does @stack have a
   * function to wake with, and may it be left AWAITED. */
  void (*read_stack) (guintptr thread, GPid tid, FlameReadFunc read, FlameScriptStack *stack);

  /* On the watcher, a little later. The entry of the frame's function, or 0 to leave it out. */
  guint32 (*name_frame) (const FlameScriptFrame *frame, FlameReadFunc read);

  /* Whether the frames of that module are the ones that the script's take the place of. */
  gboolean (*owns_module) (const char *path);
} FlameInterpreter;

FLAME_SHARED_BEGIN

/* A process has at most one. NULL says that it has one whose version is not known. */
void flame_hooks_set_interpreter (const FlameInterpreter *known);

/* The entry of a script's function. Only while recording, and not in a signal handler. */
guint32 flame_hooks_add_script_function (const char *name, const char *file, guint32 line);

/* Like flame_hooks_begin(), for a call of that function. Directly in an emission, it is a slot. */
FlameToken flame_hooks_begin_script (guint32 function, gconstpointer frame);

FLAME_SHARED_END

/* FALSE if the stack is full. */
static inline gboolean
flame_script_stack_add (FlameScriptStack *self, FlameScriptFrame frame)
{
  self->is_cut = self->n_frames == FLAME_MAX_SCRIPT_DEPTH;
  if (!self->is_cut)
    self->frames[self->n_frames++] = frame;
  return !self->is_cut;
}
