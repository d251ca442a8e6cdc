/* The tools' side of the table that the probe calls them through. */

#include "libflame/flame-tools.h"

#include "libflame/base/flame-message.h"
#include "libflame/collect/flame-collector.h"
#include "libflame/formats/flame-format.h"
#include "libflame/model/flame-builder.h"

static FlameProfile *
load (const char *path, GError **error)
{
  /* Only to the command is "-" standard input. */
  FlameProfile *profile = flame_profile_read (g_str_equal (path, "-") ? "./-" : path, NULL, error);

  for (guint i = 0; profile != NULL && profile->warnings != NULL && profile->warnings[i] != NULL;
       i++)
    flame_message ("%s", profile->warnings[i]);

  return profile;
}

static gboolean
save (FlameProfile *profile, const char *path, GError **error)
{
  g_return_val_if_fail (FLAME_IS_PROFILE (profile), FALSE);

  return flame_profile_write (profile, path, NULL, NULL, NULL, error);
}

static gboolean
can_save (const char *path, GError **error)
{
  return flame_format_for_path (path, error) != NULL;
}

static FlameProfile *
collect (gpointer *collector, FlameSession *session, const FlameOwnCapture *own)
{
  if (session == NULL)
    {
      g_autoptr (FlameBuilder) builder = flame_builder_new ();

      return flame_builder_build (builder);
    }

  if (*collector == NULL)
    *collector = flame_collector_new (session);
  return flame_collector_collect (*collector, own);
}

const FlameTools flame_tools_table = {
  FLAME_CAPTURE_MAGIC, flame_profile_get_type, load, save, can_save, collect,
};
