#pragma once

#include <glib.h>

/* These are for a thread that may use the interpreter, and holds a reference to the object. */
typedef struct
{
  gconstpointer (*get_type) (gconstpointer object);
  const char *(*get_type_name) (gconstpointer type);

  /* The catalog's entry for a code object, or 0. Only while recording. */
  guint32 (*name_code) (gconstpointer code);
} FlamePython;

/* Has the recorder sample the stacks of the process's Python. Gives NULL unless there is one of a
 * version that is known. This is in the stub, since a Python program need not have GLib. */
__attribute__ ((weak, visibility ("default"))) const FlamePython *flame_preload_find_python (void);
