/* A scope for each Python function that PyGObject calls back: handlers, the callbacks of sources
 * and tasks, and virtual methods. All of them go through PyObject_CallObject(). */

#include <dlfcn.h>

#include "libflame/base/flame-reserved-names.h"
#include "libflame/flame-recording.h"
#include "libflame/preload/flame-bindings.h"
#include "libflame/preload/flame-imports.h"
#include "libflame/preload/flame-python.h"
#include "libflame/record/flame-interpreter.h"

/* A partial object can be made to hold itself. */
#define MAX_WRAPPERS 8

static struct
{
  gpointer (*PyObject_CallObject) (gpointer callable, gpointer arguments);
  gpointer (*PyObject_GetAttrString) (gpointer object, const char *name);
  gpointer (*PyFunction_GetCode) (gpointer function);
  gpointer (*PyMethod_Function) (gpointer method);
  void (*Py_DecRef) (gpointer object);
  gconstpointer PyFunction_Type;
  gconstpointer PyMethod_Type;
} api;

static const FlamePython *python;

/* What @callable passes its calls on to, or NULL. None of the program's own code runs. */
static gpointer
unwrap (gpointer callable)
{
  gconstpointer type = python->get_type (callable);
  gpointer inner;

  if (type == api.PyMethod_Type)
    return api.PyMethod_Function (callable);
  if (!g_str_equal (python->get_type_name (type), "functools.partial"))
    return NULL;

  /* The partial object keeps a reference. */
  inner = api.PyObject_GetAttrString (callable, "func");
  api.Py_DecRef (inner);
  return inner;
}

static guint32
name_callable (gpointer callable)
{
  guint32 entry = 0;

  for (guint i = 0; i < MAX_WRAPPERS && callable != NULL; i++, callable = unwrap (callable))
    if (python->get_type (callable) == api.PyFunction_Type)
      entry = python->name_code (api.PyFunction_GetCode (callable));
  return entry ?: flame_hooks_add_script_function (FLAME_NAME_ANONYMOUS, "", 0);
}

static gpointer
hook_call_object (gpointer callable, gpointer arguments)
{
  FlameToken token = flame_is_recording () ? flame_hooks_begin_script (name_callable (callable),
                                                                       __builtin_dwarf_cfa ())
                                           : 0;
  gpointer result = api.PyObject_CallObject (callable, arguments);

  flame_macro_end (&token);
  return result;
}

gboolean
flame_pygobject_install (const char *path)
{
#define FIND(name) ((api.name = dlsym (RTLD_DEFAULT, #name)) != NULL)
  return flame_hooks_are_wanted () && (python = flame_preload_find_python ()) != NULL &&
         FIND (PyObject_CallObject) && FIND (PyObject_GetAttrString) && FIND (PyFunction_GetCode) &&
         FIND (PyMethod_Function) && FIND (Py_DecRef) && FIND (PyFunction_Type) &&
         FIND (PyMethod_Type) &&
         flame_imports_replace (path, "PyObject_CallObject", hook_call_object);
#undef FIND
}
