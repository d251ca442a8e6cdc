/* Turns the symbols of C++ into its names, with the demangler of libstdc++ where that is installed.
 */

#include <dlfcn.h>

#include "libflame/symbols/flame-resolver.h"

static char *
demangle (const char *name)
{
  static void *library;
  char *(*func) (const char *name, char *buffer, size_t *size, int *status);

  if (library == NULL)
    library = dlopen ("libstdc++.so.6", RTLD_LAZY | RTLD_LOCAL);
  if (library == NULL || (func = dlsym (library, "__cxa_demangle")) == NULL)
    return NULL;
  return func (name, NULL, NULL, NULL);
}

static void
resolve (gpointer unused, FlameLookup *lookup)
{
  FlameSymbol *symbol = (FlameSymbol *) lookup->symbols->data;
  char *demangled;

  if (lookup->symbols->len > 0 && g_str_has_prefix (symbol->name, "_Z") &&
      (demangled = demangle (symbol->name)) != NULL)
    {
      g_free (symbol->name);
      symbol->name = demangled;
    }
}

const FlameResolver flame_resolver_demangler = { .resolve = resolve };
