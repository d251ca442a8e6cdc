/* Calls SpiderMonkey's public functions from C. Their mangled names spell out their parameters, so
 * one that has changed is not found. A JS::Handle is passed as the pointer that it holds. */

#include "libflame/preload/flame-spidermonkey.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "libflame/record/flame-interpreter.h"

#define MAX_NAME_LENGTH 256
#define MAX_BINDINGS 8

/* A JS::UniqueChars is returned through a hidden pointer, as a structure this large is in C. */
typedef struct
{
  char *text;
  gpointer unused[4];
} UniqueChars;

/* As in js/shadow/Function.h of version 102, with 64-bit pointers. The API has no other way to a
 * function's script than one that compiles it, and aborts if that fails. */
typedef struct
{
  gpointer object[3];
  guint64 flags;
  guint64 environment;
  gpointer script;
} Function;

#define FUNCTION_HAS_SCRIPT (1 << 5)
#define KNOWN_VERSION "JavaScript-C102."

/* clang-format off */
#define FOR_EACH_STACK_FUNCTION(X)                                                                 \
  X (add_interrupt, "_Z23JS_AddInterruptCallbackP9JSContextPFbS0_E", bool, gpointer, gpointer)     \
  X (interrupt, "_Z34JS_RequestInterruptCallbackCanWaitP9JSContext", void, gpointer)               \
  X (format_stack, "_ZN2JS15FormatStackDumpEP9JSContextbbb", UniqueChars, gpointer, bool, bool,    \
     bool)                                                                                         \
  X (free, "_Z7JS_freeP9JSContextPv", void, gpointer, gpointer)                                    \
  X (get_heap_state, "_ZN2JS16RuntimeHeapStateEv", int, void)                                      \
  X (has_exception, "_Z21JS_IsExceptionPendingP9JSContext", bool, gpointer)

#define FOR_EACH_NAMING_FUNCTION(X)                                                                \
  X (get_version, "_Z27JS_GetImplementationVersionv", const char *, void)                          \
  X (to_function, "_Z20JS_GetObjectFunctionP8JSObject", Function *, gpointer)                      \
  X (is_bound, "_Z18JS_IsFunctionBoundP10JSFunction", bool, Function *)                            \
  X (get_target, "_Z25JS_GetBoundFunctionTargetP10JSFunction", gpointer, Function *)               \
  X (get_name, "_Z23JS_GetFunctionDisplayIdP10JSFunction", gpointer, Function *)                   \
  X (escape, "_Z19JS_PutEscapedStringP9JSContextPcmP8JSStringc", gsize, gpointer, char *, gulong,  \
     gpointer, char)                                                                               \
  X (get_file, "_Z20JS_GetScriptFilenameP8JSScript", const char *, gpointer)                       \
  X (get_line, "_Z26JS_GetScriptBaseLineNumberP9JSContextP8JSScript", guint, gpointer, gpointer)
/* clang-format on */

static struct
{
#define MEMBER(name, symbol, type, ...) type (*name) (__VA_ARGS__); /* NOLINT(bugprone-macro-*) */
  FOR_EACH_STACK_FUNCTION (MEMBER)
  FOR_EACH_NAMING_FUNCTION (MEMBER)
#undef MEMBER
} js;

static gboolean can_name_functions;

gboolean
flame_spidermonkey_load (void *library)
{
#define FIND(name, symbol, ...) (js.name = dlsym (library, symbol)) != NULL &&
  can_name_functions = FOR_EACH_NAMING_FUNCTION (FIND) sizeof (gpointer) == 8 &&
                       g_str_has_prefix (js.get_version (), KNOWN_VERSION);
  return FOR_EACH_STACK_FUNCTION (FIND) TRUE;
#undef FIND
}

gboolean
flame_spidermonkey_can_name_functions (void)
{
  return can_name_functions;
}

void
flame_spidermonkey_add_interrupt (gpointer context, bool (*callback) (gpointer context))
{
  js.add_interrupt (context, callback);
}

/* The urgent kind takes a lock, and makes a regular expression start over. */
void
flame_spidermonkey_interrupt (gpointer context)
{
  js.interrupt (context);
}

/* Turns \xE9 and \u65E5 into UTF-8, which is never longer. */
static void
unescape (char *text)
{
  char *to = text;

  for (const char *from = text; *from != '\0';)
    {
      guint n_digits = from[0] != '\\' ? 0 : from[1] == 'x' ? 2 : from[1] == 'u' ? 4 : 0;
      gunichar character = 0;
      guint i = 0;

      for (; i < n_digits && g_ascii_isxdigit (from[2 + i]); i++)
        character = character * 16 + g_ascii_xdigit_value (from[2 + i]);

      if (i == n_digits && character != 0 && g_unichar_validate (character))
        {
          to += g_unichar_to_utf8 (character, to);
          from += 2 + n_digits;
        }
      else
        *to++ = *from++;
    }
  *to = '\0';
}

/* The engine's built-in functions that are written in JavaScript are left out. */
static guint32
add_function (char *name, const char *file, guint line)
{
  if (file == NULL || g_str_equal (file, "self-hosted"))
    return 0;

  unescape (name);
  return flame_hooks_add_script_function (name, file, line);
}

/* It reads: 0 name() ["file":line:column] */
static guint32
parse_frame (char *text)
{
  char *name = strchr (text, ' ');
  char *file = name != NULL ? strstr (name, " [\"") : NULL;
  char *file_end = file != NULL ? strrchr (file + 2, '"') : NULL;

  if (file_end == NULL || file_end == file + 2 || file_end[1] != ':')
    return 0;

  file[g_str_has_prefix (file - 2, "()") ? -2 : 0] = *file_end = '\0';
  return add_function (name + 1, file + 3, strtoul (file_end + 2, NULL, 10));
}

guint
flame_spidermonkey_list_frames (gpointer context, guint32 *entries, guint n_known, guint size)
{
  char *text = js.get_heap_state () == 0 && !js.has_exception (context)
                   ? js.format_stack (context, false, false, false).text
                   : NULL;
  guint depth = 0;
  char *line = text;

  for (const char *at = text; text != NULL && g_ascii_isdigit (*text) && *at != '\0'; at++)
    depth += *at == '\n';
  if (depth > size)
    depth = 0;

  for (guint i = depth; i > n_known; i--)
    entries[i - 1] = parse_frame (strsep (&line, "\n"));

  js.free (context, text);
  return depth;
}

/* Nothing here collects garbage, so the objects need no roots. */
guint32
flame_spidermonkey_name_function (gpointer context, gpointer callee)
{
  char name[MAX_NAME_LENGTH] = "anonymous";
  Function *function = callee;

  for (guint i = 0; i < MAX_BINDINGS && function != NULL && js.is_bound (function); i++)
    function = js.to_function (js.get_target (function));

  if (function == NULL || !(function->flags & FUNCTION_HAS_SCRIPT) || function->script == NULL)
    return 0;

  if (js.get_name (function) != NULL)
    js.escape (context, name, sizeof name, js.get_name (function), '\0');
  return add_function (name, js.get_file (function->script),
                       js.get_line (context, function->script));
}
