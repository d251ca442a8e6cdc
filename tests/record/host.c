/* Does not link the library: it comes in late, with a plug-in, while another thread runs. */

#include <dlfcn.h>
#include <pthread.h>

static void *
run_plug_in (void *path)
{
  void *module = dlopen (path, RTLD_NOW);
  void (*run) (void) = dlsym (module, "plug_in_run");

  run ();
  dlclose (module);
  return NULL;
}

int
main (int argc, char **argv)
{
  pthread_t thread;

  return pthread_create (&thread, NULL, run_plug_in, argv[1]) != 0 ||
         pthread_join (thread, NULL) != 0;
}
