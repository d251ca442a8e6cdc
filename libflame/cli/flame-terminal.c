/* Messages, colour and progress on the terminal. */

#include "libflame/cli/flame-terminal.h"

#include <stdio.h>
#include <unistd.h>

#include "libflame/analysis/flame-notes.h"
#include "libflame/analysis/flame-text.h"
#include "libflame/base/flame-message.h"

#define PROGRESS_DELAY_US (250 * G_TIME_SPAN_MILLISECOND)
#define PROGRESS_INTERVAL_US (100 * G_TIME_SPAN_MILLISECOND)
#define ERASE_LINE "\r\033[K"

/* A line that wraps could not be erased. */
#define MAX_PROGRESS_NAME_LENGTH 30

void
flame_terminal_say (const char *format, ...)
{
  g_autofree char *message = FLAME_FORMAT_ARGUMENTS (format);
  g_autofree char *printable = flame_text_make_printable (message);

  flame_message ("%s", printable);
}

void
flame_terminal_say_notes (FlameProfile *profile)
{
  g_auto (GStrv) notes = flame_profile_get_notes (profile);

  for (char **note = notes; *note != NULL; note++)
    flame_terminal_say ("%s", *note);
}

static gboolean
is_terminal (int fd)
{
  return isatty (fd) && g_strcmp0 (g_getenv ("TERM"), "dumb") != 0;
}

gboolean
flame_terminal_wants_color (void)
{
  const char *no_color = g_getenv ("NO_COLOR");

  return is_terminal (STDOUT_FILENO) && (no_color == NULL || no_color[0] == '\0');
}

static void
show_progress (double fraction, gpointer user_data)
{
  FlameProgress *self = user_data;
  gint64 now_us = g_get_monotonic_time ();

  if (now_us < self->due_us)
    return;

  self->due_us = now_us + PROGRESS_INTERVAL_US;
  self->is_shown = TRUE;
  if (fraction < 0)
    fprintf (stderr, ERASE_LINE "%s…", self->text);
  else
    fprintf (stderr, ERASE_LINE "%s… %d%%", self->text, (int) (100 * fraction));
}

FlameProgress *
flame_progress_new (const char *verb, const char *path)
{
  FlameProgress *self = g_new0 (FlameProgress, 1);
  g_autofree char *base = g_path_get_basename (path);
  g_autofree char *name = flame_text_make_printable (base);

  if (g_utf8_strlen (name, -1) > MAX_PROGRESS_NAME_LENGTH)
    *g_utf8_offset_to_pointer (name, MAX_PROGRESS_NAME_LENGTH) = '\0';

  self->text = g_str_equal (path, "-") ? g_strdup (verb) : g_strjoin (" ", verb, name, NULL);
  self->due_us = g_get_monotonic_time () + PROGRESS_DELAY_US;
  if (is_terminal (STDERR_FILENO))
    self->monitor = (FlameMonitor){ .progress = show_progress, .progress_data = self };
  return self;
}

void
flame_progress_free (FlameProgress *self)
{
  if (self->is_shown)
    fputs (ERASE_LINE, stderr);
  g_free (self->text);
  g_free (self);
}
