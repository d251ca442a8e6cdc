/* For each NAME, loads ./NAME.so, runs its function from another directory, and unloads it. Prints
 * each function's address. With FORK, a child does it all, once its parent has recorded. */

#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "busy.h"

int
main (int argc, char **argv)
{
  g_autofree char *directory = g_get_current_dir ();

#ifdef FORK
  int status;

  g_timeout_add_once (1, g_free, NULL);
  run_timeouts ();
  if (fork () != 0)
    return wait (&status) < 0 || status != 0;
#endif

  for (int i = 1; i < argc; i++)
    {
      g_autofree char *path = g_strdup_printf ("./%s.so", argv[i]);
      void *library = dlopen (path, RTLD_NOW);

      if (library == NULL || chdir ("/") != 0)
        return 1;

      g_print ("%p\n", dlsym (library, argv[i]));
      g_timeout_add (1, dlsym (library, argv[i]), NULL);
      run_timeouts ();
      if (dlclose (library) != 0 || chdir (directory) != 0)
        return 1;
    }
  return 0;
}
