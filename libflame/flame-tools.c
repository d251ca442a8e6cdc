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

static char *
choose_output (const char *pattern)
{
  g_autoptr (GString) name = g_string_new (pattern);
  g_autofree char *pid = g_strdup_printf ("%d", getpid ());
  g_autofree char *directory = g_path_is_absolute (pattern) ? g_strdup ("") : g_get_current_dir ();
  g_autofree char *path = NULL;
  g_autoptr (GError) error = NULL;

  g_string_replace (name, "%p", pid, 0);
  path = g_build_filename (directory, name->str, NULL);

  /* A name that implies no format is better reported now than after the run. */
  if (flame_format_for_path (path, &error) != NULL)
    return g_steal_pointer (&path);

  flame_message ("FLAME_PROFILER_OUTPUT: %s; writing %s.flame", error->message, path);
  return g_strconcat (path, ".flame", NULL);
}

static FlameSession *
make_session (gboolean scripted_clock, gboolean is_first)
{
  g_autoptr (GError) error = NULL;
  FlameSession *session = flame_session_new (scripted_clock, &error);

  if (session == NULL && is_first)
    flame_message ("%s; recording in private memory, without workers", error->message);
  return session ?: flame_session_new_private (scripted_clock);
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
  FLAME_CAPTURE_MAGIC, flame_profile_get_type, load,    save, choose_output,
  make_session,        flame_session_remove,   collect,
};
