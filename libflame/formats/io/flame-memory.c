/* GLib aborts when an allocation fails: mostly through g_error(), but directly in GSlice and where
 * it cannot even format that error. Either way errno tells the cause. */

#include "libflame/formats/io/flame-memory.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "libflame/analysis/flame-text.h"
#include "libflame/base/flame-message.h"

/* Made beforehand, since there will be no memory for it. */
static char *name;
static int exit_status;

static void
exit_if_out_of_memory (void)
{
  if (errno == ENOMEM)
    {
      flame_message ("There is not enough memory for “%s”", name);
      _exit (exit_status);
    }
}

static void
on_log (const char *domain, GLogLevelFlags level, const char *text, gpointer user_data)
{
  if (level & G_LOG_LEVEL_ERROR)
    exit_if_out_of_memory ();
  g_log_default_handler (domain, level, text, user_data);
}

static void
on_abort (int number)
{
  exit_if_out_of_memory ();
  raise (number);
}

void
flame_exit_if_memory_runs_out (const char *path, int status)
{
  char *printable = flame_text_make_printable (path);

  g_free (name);
  name = printable;
  exit_status = status;
  g_log_set_default_handler (on_log, NULL);
  sigaction (SIGABRT, &(struct sigaction){ .sa_handler = on_abort, .sa_flags = SA_RESETHAND },
             NULL);
}
