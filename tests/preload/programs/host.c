/* Has no GLib. Like an interpreter, it loads each argument privately, and then runs each. */

#include <dlfcn.h>
#include <stdio.h>

int
main (int argc, char **argv)
{
  printf ("GLib at first: %d\n", dlopen ("libglib-2.0.so.0", RTLD_LAZY | RTLD_NOLOAD) != NULL);

  for (int round = 0; round < 2; round++)
    for (int i = 1; i < argc; i++)
      {
        void *plugin = dlopen (argv[i], RTLD_NOW | RTLD_LOCAL);
        const char *(*run) (void) = plugin != NULL ? dlsym (plugin, "plugin_run") : NULL;

        puts (run != NULL ? run () : dlerror ());
      }
  return 0;
}
