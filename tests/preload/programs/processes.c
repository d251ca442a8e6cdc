#include <dlfcn.h>
#include <poll.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/preload/programs/subject.h"

#define STALL_MS 80

static void
on_timeout (gpointer subject)
{
  subject_set_label (subject, "new");
}

static void
notify_from_loop (GCallback handler)
{
  g_autoptr (Subject) subject = subject_new ();

  g_signal_connect (subject, "notify::label", handler, NULL);
  g_timeout_add_once (0, on_timeout, subject);
  drain ();
}

static void
on_label_block (void)
{
  const struct timespec length = { 0, STALL_MS * 1000000L };
  struct timeval timeout = { 0, STALL_MS * 1000L };

  say ("nanosleep: %d", nanosleep (&length, NULL));
  say ("poll: %d", poll (NULL, 0, STALL_MS));
  say ("select: %d", select (0, NULL, NULL, NULL, &timeout));
}

static void
play_blocking (void)
{
  notify_from_loop (on_label_block);
}

/* Computes in the places where a sampler could deadlock, and makes blocking calls in between. */
static void
on_label_churn (void)
{
  const struct timespec moment = { 0, 1000 };
  clock_t end = clock () + CLOCKS_PER_SEC * 3 * STALL_MS / 1000;
  int n_interrupted = 0;

  while (clock () < end)
    {
      void *library = dlopen ("libanl.so.1", RTLD_NOW);

      for (gsize size = 1; size < 200000; size += 997)
        g_free (g_malloc (size));
      if (library != NULL)
        dlclose (library);
      n_interrupted += nanosleep (&moment, NULL) != 0;
    }
  say ("interrupted %d times", n_interrupted);
}

static void
play_churn (void)
{
  notify_from_loop (on_label_churn);
}

static void
on_poked_quietly (void)
{
}

static void
poke_new_subject (int detail)
{
  g_autoptr (Subject) subject = subject_new ();
  g_autofree char *name = g_strdup_printf ("poked::%d", detail);

  g_signal_connect (subject, "poked", on_poked_quietly, NULL);
  g_signal_emit_by_name (subject, name);
}

static void
play_fork (void)
{
  int status;
  pid_t child;

  poke_new_subject (1);
  child = fork ();
  if (child == 0)
    {
      poke_new_subject (2);
      _exit (5);
    }

  waitpid (child, &status, 0);
  say ("the child exited with %d", WEXITSTATUS (status));
  poke_new_subject (3);
}

/* As a daemon does. Had the default context been made before this, its descriptor would be gone. */
static void
play_close_all (void)
{
  int n_iterations = 0;
  g_autoptr (GSource) timeout = g_timeout_source_new (20);

  closefrom (3);
  g_source_set_dummy_callback (timeout);
  g_source_attach (timeout, NULL);
  while (!g_main_context_iteration (NULL, TRUE))
    n_iterations++;
  say ("spun: %d", n_iterations > 10);
  g_source_destroy (timeout);
}

static void
on_label_crash (void)
{
  int signal_number = g_str_equal (g_getenv ("CRASH"), "abort") ? SIGABRT : SIGSEGV;

  setrlimit (RLIMIT_CORE, &(struct rlimit){ 0, 0 });
  signal (signal_number, SIG_DFL);
  raise (signal_number);
}

static void
play_crash (void)
{
  notify_from_loop (on_label_crash);
}

/* Until standard input ends. */
static void
on_label_hang (void)
{
  char byte;

  g_usleep (STALL_MS * 1000L);
  say ("%d", getpid ());
  while (read (STDIN_FILENO, &byte, 1) > 0)
    continue;
}

static void
play_hang (void)
{
  notify_from_loop (on_label_hang);
}

static void
play_look_for_gtk (void)
{
  play_close_all ();
  say ("GTK 4: %d", dlopen ("libgtk-4.so.1", RTLD_LAZY | RTLD_NOLOAD) != NULL);
}

const Scenario process_scenarios[] = {
  { "blocking", play_blocking },
  { "churn", play_churn },
  { "fork", play_fork },
  { "close-all", play_close_all },
  { "crash", play_crash },
  { "hang", play_hang },
  { "look-for-gtk", play_look_for_gtk },
  { NULL },
};
