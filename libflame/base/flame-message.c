/* The profiler's messages from inside the profiled program. */

#include "libflame/base/flame-message.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "libflame/base/flame-write.h"

#define PREFIX "flame-profiler: "

void
flame_message (const char *format, ...)
{
  int saved_errno = errno;
  char line[2048] = PREFIX;
  gsize length = strlen (PREFIX);
  va_list arguments;

  va_start (arguments, format);
  /* Clang 14 loses va_start() when it analyzes a file twice, and this one is in two binaries.
   * NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized) */
  vsnprintf (line + length, sizeof line - length - 1, format, arguments);
  va_end (arguments);

  length = strlen (line);
  line[length] = '\n';
  flame_write_all (STDERR_FILENO, line, length + 1);
  errno = saved_errno;
}
