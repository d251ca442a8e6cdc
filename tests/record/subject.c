#include "tests/record/subject.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <locale.h>
#include <malloc.h>
#include <pthread.h>

char **arguments;

void
work (const char *name, int ms)
{
  FLAME_SCOPE_DYNAMIC (name);

  g_usleep (ms * 1000);
}

void
announce (void)
{
  dprintf (STDOUT_FILENO, "%d\n", getpid ());
}

void
await_line (void)
{
  char byte = 0;

  while (read (STDIN_FILENO, &byte, 1) == 1 && byte != '\n')
    ;
}

static void
play_plain (void)
{
  FLAME_SCOPE ("instant");

  printf ("%d %d\n", flame_is_enabled (), flame_is_recording ());
}

static guint
count_files (const char *path)
{
  g_autoptr (GDir) directory = g_dir_open (path, 0, NULL);
  guint n_files = 0;

  while (g_dir_read_name (directory) != NULL)
    n_files++;
  return n_files;
}

static void
play_footprint (void)
{
  gsize before = mallinfo2 ().uordblks;
  gsize allocated;

  work ("work", 0);
  flame_span_end (flame_span_begin ("span"));
  flame_mark ("mark");
  flame_counter_set ("counter", 1);
  flame_request_start ();
  flame_apply_requests ();
  allocated = mallinfo2 ().uordblks - before;

  /* Listing descriptors takes one. */
  printf ("%zu %u %u %u\n", allocated, count_files ("/proc/self/task"),
          count_files ("/proc/self/fd") - 1, count_files (g_getenv ("XDG_RUNTIME_DIR")));
}

__attribute__ ((constructor)) static void
construct (void)
{
  if (g_getenv ("SUBJECT_EDGES") != NULL)
    work ("constructor", 2);
}

__attribute__ ((destructor)) static void
destruct (void)
{
  if (g_getenv ("SUBJECT_EDGES") != NULL)
    work ("destructor", 2);
}

static void
at_exit (void)
{
  work ("atexit", 2);
}

static void
destroy_key (void *value)
{
  work ("thread destructor", 2);
}

static gpointer
leave_scope_open (gpointer data)
{
  pthread_key_t key;

  flame_scope_begin ("left open");
  pthread_key_create (&key, destroy_key);
  pthread_setspecific (key, "set");
  g_usleep (2000);
  return NULL;
}

static void
play_edges (void)
{
  FLAME_SCOPE ("exits");

  setlocale (LC_ALL, "");
  atexit (at_exit);
  g_thread_join (g_thread_new ("helper", leave_scope_open, NULL));
  g_assert_cmpint (chdir ("/"), ==, 0);
  exit (7);
}

static void
play_closefrom (void)
{
  work ("before", 2);
  closefrom (3);
  g_assert_cmpint (open ("data", O_WRONLY | O_CREAT, 0600), ==, 3);
  flame_request_start ();
  g_object_unref (flame_collect ());
  work ("after", 2);
  g_assert_cmpint (open ("/dev/null", O_RDONLY), ==, 4);
}

static void
play_pthread_exit (void)
{
  work ("work", 2);
  g_main_context_iteration (NULL, FALSE);
  printf ("buffered\n");
  pthread_exit (NULL);
}

static void
play_plug_in (void)
{
  void *module = dlopen (arguments[0], RTLD_NOW);
  void (*run) (void) = dlsym (module, "plug_in_run");

  run ();
  dlclose (module);
  g_assert_null (dlopen (arguments[0], RTLD_NOW | RTLD_NOLOAD));
}

static void
play_pause (void)
{
  work ("before", 2);
  announce ();
  await_line ();
  work ("after", 2);
}

/* Counts its finished steps in a file, which survives it. */
static void
play_steps (void)
{
  int fd = open (arguments[0], O_WRONLY | O_CREAT, 0600);
  FLAME_SCOPE ("all");

  announce ();
  for (gint64 n_steps = 1; n_steps <= strtol (arguments[1], NULL, 10); n_steps++)
    {
      {
        FLAME_SCOPE ("step");
        FLAME_SCOPE ("part");
      }
      if (n_steps % 16 == 0)
        g_assert_cmpint (pwrite (fd, &n_steps, sizeof n_steps, 0), ==, sizeof n_steps);
    }
}

static void
play_load (void)
{
  g_autoptr (FlameProfile) collected = flame_collect ();
  g_autoptr (FlameProfile) loaded = NULL;
  g_autoptr (GError) error = NULL;

  g_assert_true (FLAME_IS_PROFILE (collected));
  if (flame_profile_save (collected, "saved.flame", &error))
    loaded = flame_profile_load ("saved.flame", &error);
  puts (loaded != NULL ? G_OBJECT_TYPE_NAME (loaded) : error->message);
}

static const Scene scenes[] = {
  { "load", play_load },           { "plain", play_plain },
  { "footprint", play_footprint }, { "edges", play_edges },
  { "closefrom", play_closefrom }, { "pthread-exit", play_pthread_exit },
  { "plug-in", play_plug_in },     { "pause", play_pause },
  { "steps", play_steps },         { NULL },
};

int
main (int argc, char **argv)
{
  const Scene *const lists[] = { scenes, sample_scenes, stall_scenes, worker_scenes };

  arguments = argv + 2;
  for (guint i = 0; i < G_N_ELEMENTS (lists); i++)
    for (const Scene *scene = lists[i]; scene->name != NULL; scene++)
      if (g_strcmp0 (argv[1], scene->name) == 0)
        {
          scene->play ();
          return 0;
        }
  return 99;
}
