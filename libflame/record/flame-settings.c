/* Reads the FLAME_PROFILER variables. */

#include "libflame/record/flame-settings.h"

#include <stdlib.h>
#include <strings.h>

#include "libflame/base/flame-message.h"
#include "libflame/base/flame-quantity.h"
#include "libflame/capture/flame-capture.h"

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
    if (strcasecmp (text, *words) == 0)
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
read_quantity (const char *name, FlameQuantity kind, gint64 *number)
{
  const char *text = get_variable (name);
  const char *expected;
  double value;

  if (text == NULL)
    return;

  if ((expected = flame_quantity_parse (kind, text, &value)) == NULL)
    *number = (gint64) value;
  else
    flame_message ("%s: “%s” is not %s; using the default", name, text, expected);
}

static void
read_buffer_size (gint64 *size)
{
  read_quantity ("FLAME_PROFILER_BUFFER", FLAME_QUANTITY_SIZE, size);

  if (*size < FLAME_MIN_BUFFER_SIZE || *size > FLAME_MAX_BUFFER_SIZE)
    flame_message ("FLAME_PROFILER_BUFFER: the size must be from 256K to 16G; using %s",
                   *size < FLAME_MIN_BUFFER_SIZE ? "256K" : "16G");
  *size = CLAMP (*size, FLAME_MIN_BUFFER_SIZE, FLAME_MAX_BUFFER_SIZE);
}

gboolean
flame_settings_read (FlameSettings *self)
{
  const char *mode = get_variable ("FLAME_PROFILER");

  if (mode == NULL || is_one_of (mode, words_for_off))
    return FALSE;

  *self = (FlameSettings) FLAME_SETTINGS_DEFAULT;
  self->output_path = get_variable ("FLAME_PROFILER_OUTPUT");
  self->record_from_launch = self->output_path != NULL || strcasecmp (mode, "record") == 0;
  read_quantity ("FLAME_PROFILER_MIN_DURATION", FLAME_QUANTITY_DURATION, &self->min_duration_ns);
  read_quantity ("FLAME_PROFILER_STALL", FLAME_QUANTITY_DURATION, &self->stall_ns);
  read_quantity ("FLAME_PROFILER_SAMPLING", FLAME_QUANTITY_SAMPLING, &self->sampling);
  self->is_sampling_set = get_variable ("FLAME_PROFILER_SAMPLING") != NULL;
  read_buffer_size (&self->buffer_size);
  read_switch ("FLAME_PROFILER_AUTO", &self->automatic_scopes);
  read_switch ("FLAME_PROFILER_CPU_TIME", &self->cpu_time);
  return TRUE;
}
