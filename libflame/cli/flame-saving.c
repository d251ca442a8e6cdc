/* Saves a new recording for "record" and "recover", and prints its summary. */

#include "libflame/cli/flame-saving.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "libflame/cli/flame-listing.h"
#include "libflame/cli/flame-profiles.h"
#include "libflame/cli/flame-terminal.h"
#include "libflame/formats/io/flame-output.h"

#define N_FINDINGS_SHOWN 5

static gboolean
is_standard_output (const char *path)
{
  return g_str_equal (path, "-");
}

static const FlameFormat *
get_format (const char *path, GError **error)
{
  return is_standard_output (path) ? flame_format_for_id ("flame", error)
                                   : flame_format_for_path (path, error);
}

gboolean
flame_check_recording_path (const char *path, GError **error)
{
  g_autoptr (FlameOutput) trial = NULL;
  struct stat status;

  if (get_format (path, error) == NULL)
    return FALSE;

  /* A trial would open and close the pipe, which its reader would take for the end of the file. */
  if (stat (path, &status) == 0 && S_ISFIFO (status.st_mode) && access (path, W_OK) == 0)
    return TRUE;

  trial = flame_output_open (path, NULL, error);
  return trial != NULL;
}

gboolean
flame_save_recording (FlameProfile *profile, const char *path, GError **error)
{
  const FlameFormat *format = get_format (path, error);
  g_autoptr (FlameSummary) summary = NULL;
  g_autofree char *text = NULL;

  if (format == NULL || !flame_write_profile (profile, path, format, NULL, error))
    return FALSE;

  flame_terminal_say_notes (profile);
  if (!is_standard_output (path))
    flame_terminal_say ("The profile is in “%s”", path);

  summary = flame_summary_new (profile);
  text = flame_format_summary (summary, N_FINDINGS_SHOWN);
  fputs (text, stderr);
  return TRUE;
}
