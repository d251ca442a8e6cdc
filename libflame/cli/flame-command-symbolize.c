#include <dlfcn.h>
#include <errno.h>
#include <unistd.h>

#include "flame-config.h"
#include "libflame/cli/flame-profiles.h"
#include "libflame/cli/flame-terminal.h"
#include "libflame/flame-error.h"
#include "libflame/symbols/flame-symbolize.h"

#define DEBUGINFOD_LIBRARY "libdebuginfod.so.1"

/* elfutils' client is loaded only on request, so nothing else in the profiler can reach a server.
 */
typedef struct
{
  gpointer client;
  int (*find) (gpointer client, const char *build_id, int length, char **path);
  void (*end) (gpointer client);
  gboolean has_failed;
} Debuginfod;

static char *destination;
static char **directories;
static gboolean wants_debuginfod;

static const GOptionEntry options[] = {
  { "output", 'o', 0, G_OPTION_ARG_FILENAME, &destination, "Write this file, and keep the first",
    "FILE" },
  { "debug-dir", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &directories,
    "Also look for debug files anywhere below this", "DIRECTORY" },
  { "debuginfod", 0, 0, G_OPTION_ARG_NONE, &wants_debuginfod,
    "Download debug files from DEBUGINFOD_URLS" },
  G_OPTION_ENTRY_NULL,
};

static char *
fetch (const char *build_id, gpointer user_data)
{
  Debuginfod *self = user_data;
  char *path = NULL;
  int result = self->find (self->client, build_id, 0, &path); /* 0 stands for hexadecimal */

  if (result >= 0)
    {
      close (result);
      return path;
    }

  if (result != -ENOENT)
    {
      flame_terminal_say ("Cannot download the debug file of build %s: %s", build_id,
                          g_strerror (-result));
      self->has_failed = TRUE;
    }
  return NULL;
}

static gboolean
open_debuginfod (Debuginfod *self, GError **error)
{
  const char *urls = g_getenv ("DEBUGINFOD_URLS") ?: "";
  gpointer (*begin) (void);
  void *library;

  if (urls[strspn (urls, " ")] == '\0')
    return !flame_usage_error (error, "--debuginfod: name a server in DEBUGINFOD_URLS");

  if ((library = dlopen (DEBUGINFOD_LIBRARY, RTLD_NOW)) == NULL ||
      (begin = dlsym (library, "debuginfod_begin")) == NULL ||
      (self->find = dlsym (library, "debuginfod_find_debuginfo")) == NULL ||
      (self->end = dlsym (library, "debuginfod_end")) == NULL || (self->client = begin ()) == NULL)
    g_set_error (error, FLAME_ERROR, FLAME_ERROR_UNSUPPORTED,
                 "--debuginfod needs " DEBUGINFOD_LIBRARY ", of elfutils: %s",
                 dlerror () ?: "it did not start");
  return self->client != NULL;
}

static FlameProfile *
symbolize (FlameProfile *profile, Debuginfod *debuginfod, guint *n_improved, GError **error)
{
  g_autoptr (FlameSymbols) symbols = flame_symbols_new ();
  FlameProfile *named;

  for (guint i = 0; directories != NULL && directories[i] != NULL; i++)
    if (!flame_symbols_add_directory (symbols, directories[i], error))
      return NULL;

  if (!wants_debuginfod)
    return flame_profile_symbolize (profile, symbols, n_improved);
  if (!open_debuginfod (debuginfod, error))
    return NULL;

  flame_symbols_set_fetch_func (symbols, fetch, debuginfod);
  named = flame_profile_symbolize (profile, symbols, n_improved);
  debuginfod->end (debuginfod->client);
  return named;
}

/* A .flame file may have any name, and the command may have been given standard input. */
static const FlameFormat *
get_format (GError **error)
{
  return destination == NULL || g_str_equal (destination, "-")
             ? flame_format_for_id ("flame", error)
             : flame_format_for_path (destination, error);
}

static int
run (char **operands, GError **error)
{
  const char *path = destination ?: operands[0];
  const FlameFormat *format = get_format (error);
  g_autoptr (FlameProfile) profile = NULL;
  g_autoptr (FlameProfile) named = NULL;
  Debuginfod debuginfod = { NULL };
  guint n_improved;

  if (!FLAME_HAVE_LIBDW && format != NULL)
    g_set_error_literal (error, FLAME_ERROR, FLAME_ERROR_UNSUPPORTED,
                         "This flame-profiler was built without libdw, and cannot name functions");
  if (*error != NULL || (profile = flame_read_profile (operands[0], error)) == NULL ||
      (named = symbolize (profile, &debuginfod, &n_improved, error)) == NULL)
    return FLAME_EXIT_TROUBLE;

  if (n_improved > 0 && profile->is_imported && destination == NULL && !g_str_equal (path, "-"))
    return flame_usage_error (error, "“%s” is no .flame file, so name the file to write with -o",
                              path);

  /* With nothing new, the file stays as it is: it may be of an older version. */
  if ((n_improved > 0 || destination != NULL || g_str_equal (path, "-")) &&
      !flame_write_profile (named, path, format, NULL, error))
    return FLAME_EXIT_TROUBLE;

  flame_terminal_say_notes (named);
  if (n_improved > 0)
    flame_terminal_say ("%u %s been improved", n_improved,
                        n_improved == 1 ? "name has" : "names have");
  else if (profile->n_modules > 1)
    flame_terminal_say ("No new names were found");
  else
    flame_terminal_say ("The profile has no addresses to name; only a .flame file keeps them");
  return flame_exit_status (!debuginfod.has_failed);
}

const FlameCommand flame_command_symbolize = {
  .name = "symbolize",
  .operands = "FILE [-o FILE]",
  .summary = "Give names to the addresses in a profile",
  .details = "A .flame file keeps the build id and the address of each function, so it can be\n"
             "named later, or on another machine. Without -o, FILE is replaced. Nothing uses\n"
             "the network without --debuginfod.\n\n"
             "Examples:\n"
             "  flame-profiler symbolize profile.flame\n"
             "  flame-profiler symbolize profile.flame --debug-dir . -o named.flame",
  .min_operands = 1,
  .max_operands = 1,
  .options = options,
  .run = run,
};
