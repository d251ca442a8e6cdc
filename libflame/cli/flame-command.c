/* How a command reports that it was used wrongly. */

#include "libflame/cli/flame-command.h"

int
flame_usage_error (GError **error, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_propagate_error (error,
                     g_error_new_valist (G_OPTION_ERROR, G_OPTION_ERROR_FAILED, format, arguments));
  va_end (arguments);
  return FLAME_EXIT_TROUBLE;
}

int
flame_option_error (GError **error, const char *option)
{
  g_autoptr (GError) cause = g_steal_pointer (error);

  return flame_usage_error (error, "%s: %s", option, cause->message);
}
