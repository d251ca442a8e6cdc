/* Reads the FLAME_PROFILER variables. */

#include "libflame/record/flame-settings.h"

#include <stdlib.h>
#include <unistd.h>

#include "libflame/base/flame-message.h"
#include "libflame/base/flame-units.h"
#include "libflame/capture/flame-capture.h"

typedef gboolean (*ParseFunc) (const char *text, gint64 *value, GError **error);

static const char *const words_for_off[] = { "0", "false", "no", "off", NULL };
static const char *const words_for_on[] = { "1", "true", "yes", "on", NULL };

/* NULL if it is unset or empty, and in a setuid program. */
static const char *
get_variable (const char *name)
{
  const char *value = secure_getenv (name);

  return value != NULL && *value != '\0' ? value : NULL;
}

static gboolean
is_one_of (const char *text, const char *const *words)
{
  for (; *words != NULL; words++)
    if (g_ascii_strcasecmp (text, *words) == 0)
      return TRUE;
  return FALSE;
}

static void
read_switch (const char *name, gboolean *value)
{
  const char *text = get_variable (name);

  if (text == NULL)
    return;

  if (is_one_of (text, words_for_on) || is_one_of (text, words_for_off))
    *value = is_one_of (text, words_for_on);
  else
    flame_message ("%s: “%s” is neither 0 nor 1; using %d", name, text, *value);
}

static void
read_quantity (const char *name, ParseFunc parse, gint64 *value)
{
  g_autoptr (GError) error = NULL;
  const char *text = get_variable (name);

  if (text != NULL && !parse (text, value, &error))
    flame_message ("%s: %s; using the default", name, error->message);
}

static void
read_buffer_size (gint64 *size)
{
  read_quantity ("FLAME_PROFILER_BUFFER", flame_parse_size, size);

  if (*size < FLAME_MIN_BUFFER_SIZE || *size > FLAME_MAX_BUFFER_SIZE)
    flame_message ("FLAME_PROFILER_BUFFER: the size must be from 256K to 16G; using %s",
                   *size < FLAME_MIN_BUFFER_SIZE ? "256K" : "16G");
  *size = CLAMP (*size, FLAME_MIN_BUFFER_SIZE, FLAME_MAX_BUFFER_SIZE);
}

static char *
read_output_path (void)
{
  const char *pattern = get_variable ("FLAME_PROFILER_OUTPUT");
  g_autoptr (GString) path = NULL;
  g_autofree char *directory = NULL;
  g_autofree char *pid = NULL;

  if (pattern == NULL)
    return NULL;

  path = g_string_new (pattern);
  pid = g_strdup_printf ("%d", getpid ());
  g_string_replace (path, "%p", pid, 0);

  directory = g_path_is_absolute (path->str) ? g_strdup ("") : g_get_current_dir ();
  return g_build_filename (directory, path->str, NULL);
}

gboolean
flame_settings_read (FlameSettings *self)
{
  const char *mode = get_variable ("FLAME_PROFILER");

  if (mode == NULL || is_one_of (mode, words_for_off))
    return FALSE;

  *self = (FlameSettings) FLAME_SETTINGS_DEFAULT;
  self->output_path = read_output_path ();
  self->record_from_launch = self->output_path != NULL || g_ascii_strcasecmp (mode, "record") == 0;
  read_quantity ("FLAME_PROFILER_MIN_DURATION", flame_parse_duration, &self->min_duration_ns);
  read_quantity ("FLAME_PROFILER_STALL", flame_parse_duration, &self->stall_ns);
  read_quantity ("FLAME_PROFILER_SAMPLING", flame_parse_sampling, &self->sampling);
  self->is_sampling_set = get_variable ("FLAME_PROFILER_SAMPLING") != NULL;
  read_buffer_size (&self->buffer_size);
  read_switch ("FLAME_PROFILER_AUTO", &self->automatic_scopes);
  read_switch ("FLAME_PROFILER_CPU_TIME", &self->cpu_time);
  return TRUE;
}
