/* The work of bench-automatic.py, as a program that knows nothing of the profiler. For each line
 * of input it does one batch of the case that the line names, and prints the CPU time that one
 * turn took, in nanoseconds. */

#include <gio/gio.h>
#include <stdio.h>

#define N_TURNS 20000

static GSimpleAction *action;
static GParamSpec *enabled_property;
static guint activate_id;

static void
on_signal (void)
{
}

static gboolean
on_idle (gpointer unused)
{
  return G_SOURCE_CONTINUE;
}

static void
iterate (void)
{
  g_main_context_iteration (NULL, FALSE);
}

static void
emit (void)
{
  g_signal_emit (action, activate_id, 0, NULL);
}

static void
notify (void)
{
  g_object_notify_by_pspec (G_OBJECT (action), enabled_property);
}

static gint64
get_cpu_ns (void)
{
  struct timespec now;

  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * G_GINT64_CONSTANT (1000000000) + now.tv_nsec;
}

static void
measure (void (*turn) (void))
{
  gint64 start_ns = get_cpu_ns ();

  for (int i = 0; i < N_TURNS; i++)
    turn ();
  printf ("%f\n", (double) (get_cpu_ns () - start_ns) / N_TURNS);
  fflush (stdout);
}

int
main (void)
{
  char line[32];

  action = g_simple_action_new ("go", NULL);
  activate_id = g_signal_lookup ("activate", G_TYPE_SIMPLE_ACTION);
  enabled_property = g_object_class_find_property (G_OBJECT_GET_CLASS (action), "enabled");
  g_signal_connect (action, "activate", on_signal, NULL);
  g_signal_connect (action, "notify::enabled", on_signal, NULL);
  g_idle_add (on_idle, NULL);

  while (fgets (line, sizeof line, stdin) != NULL)
    if (g_str_equal (line, "iteration\n"))
      measure (iterate);
    else
      measure (g_str_equal (line, "emission\n") ? emit : notify);
  return EXIT_SUCCESS;
}
