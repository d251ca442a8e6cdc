/* How a command reports that it was used wrongly. */

#include "libflame/cli/flame-command.h"

#include "libflame/analysis/flame-text.h"

int
flame_usage_error (GError **error, const char *format, ...)
{
  g_autofree char *message = FLAME_FORMAT_ARGUMENTS (format);

  g_set_error_literal (error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED, message);
  return FLAME_EXIT_TROUBLE;
}

int
flame_option_error (GError **error, const char *option)
{
  g_autoptr (GError) cause = g_steal_pointer (error);

  return flame_usage_error (error, "%s: %s", option, cause->message);
}
