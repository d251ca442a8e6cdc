#include <dlfcn.h>
#include <pthread.h>

#include "tests/host/programs/scenes.h"

const char *argument;

/* LeakSanitizer traces the process, which several scenes make impossible. */
int __lsan_is_turned_off (void);

int
__lsan_is_turned_off (void)
{
  return TRUE;
}

gint64
read_cpu_ns (void)
{
  struct timespec now;

  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * G_GINT64_CONSTANT (1000000000) + now.tv_nsec;
}

G_GNUC_NO_INLINE void
long_work (void)
{
  COMPUTE (LONG_MS);
}

typedef struct
{
  void (*func) (void);
  GMainLoop *loop;
} Call;

static gboolean
on_call (gpointer data)
{
  FLAME_SCOPE ("call");
  Call *call = data;

  call->func ();
  g_main_loop_quit (call->loop);
  return G_SOURCE_REMOVE;
}

void
call_in_loop (void (*func) (void))
{
  g_autoptr (GMainLoop) loop = g_main_loop_new (NULL, FALSE);
  Call call = { func, loop };

  g_timeout_add (5, on_call, &call);
  g_main_loop_run (loop);
}

void
iterate_until (const gboolean *is_done)
{
  while (!*is_done)
    g_main_context_iteration (NULL, TRUE);
}

static void *
run_worker (void *func)
{
  ((void (*) (void)) func) ();
  return NULL;
}

void
call_on_worker (void (*func) (void))
{
  pthread_t thread;

  g_assert_no_errno (-pthread_create (&thread, NULL, run_worker, func));
  pthread_join (thread, NULL);
}

void
meet_test (const char *line)
{
  char byte;

  puts (line);
  fflush (stdout);
  g_assert_no_errno (read (STDIN_FILENO, &byte, 1));
}

int
main (int argc, char **argv)
{
  g_autofree char *symbol = g_strconcat ("scene_", argv[1], NULL);
  void (*scene) (void) = dlsym (RTLD_DEFAULT, symbol);

  g_assert_nonnull (scene);
  argument = argc > 2 ? argv[2] : "";

  {
    FLAME_SCOPE ("launch"); /* hooks the loop */
  }

  scene ();
  return 0;
}
