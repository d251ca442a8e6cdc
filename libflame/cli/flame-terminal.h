#pragma once

#include "libflame/formats/flame-format.h"

/* One line on standard error, with control characters spelt out. */
void flame_terminal_say (const char *format, ...) G_GNUC_PRINTF (1, 2);

/* The same for each of the profile's notes: what was dropped, and which processes had trouble. */
void flame_terminal_say_notes (FlameProfile *profile);

/* Whether standard output is a terminal that shows colour, and NO_COLOR is not set. */
gboolean flame_terminal_wants_color (void);

/* A line on standard error, if that is a terminal, once the work has taken a noticeable time. */
typedef struct
{
  FlameMonitor monitor;
  char *text;
  gint64 due_us;
  gboolean is_shown;
} FlameProgress;

/* Freeing it erases the line. */
FlameProgress *flame_progress_new (const char *verb, const char *path);
void flame_progress_free (FlameProgress *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FlameProgress, flame_progress_free)
