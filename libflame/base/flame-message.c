#include "libflame/base/flame-message.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#define PREFIX "flame-profiler: "

static void
write_without_sigpipe (const char *text, gsize length)
{
  static const struct timespec no_wait;
  sigset_t pipe_only, before, pending;

  sigemptyset (&pipe_only);
  sigaddset (&pipe_only, SIGPIPE);
  pthread_sigmask (SIG_BLOCK, &pipe_only, &before);
  sigpending (&pending);

  if (TEMP_FAILURE_RETRY (write (STDERR_FILENO, text, length)) < 0 && errno == EPIPE &&
      !sigismember (&pending, SIGPIPE))
    sigtimedwait (&pipe_only, NULL, &no_wait);

  pthread_sigmask (SIG_SETMASK, &before, NULL);
}

void
flame_message (const char *format, ...)
{
  int saved_errno = errno;
  char line[2048] = PREFIX;
  gsize length = strlen (PREFIX);
  va_list arguments;

  va_start (arguments, format);
  g_vsnprintf (line + length, sizeof line - length - 1, format, arguments);
  va_end (arguments);

  length = strlen (line);
  line[length] = '\n';
  write_without_sigpipe (line, length + 1);
  errno = saved_errno;
}
