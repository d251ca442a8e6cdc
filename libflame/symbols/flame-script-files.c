/* The paths of scripts, and which of them are the system's. */

#include "libflame/symbols/flame-script-files.h"

char *
flame_script_get_path (const char *file)
{
  return g_filename_from_uri (file, NULL, NULL) ?: g_strdup (file);
}

/* Other packages count as the application's, since that may itself be installed among them. */
gboolean
flame_script_is_system (const char *path)
{
  if (g_str_has_prefix (path, "<frozen ") || g_str_has_prefix (path, "resource:///org/gnome/gjs/"))
    return TRUE;
  if (strstr (path, "-packages/") != NULL)
    return strstr (path, "-packages/gi/") != NULL;
  return strstr (path, "/lib/python3.") != NULL || strstr (path, "/lib64/python3.") != NULL;
}
