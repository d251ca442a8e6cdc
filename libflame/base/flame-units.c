/* Durations, sizes and percentages, as people type and read them. */

#include "libflame/base/flame-units.h"

#include "libflame/base/flame-quantity.h"
#include "libflame/flame-error.h"

static gboolean
parse (FlameQuantity kind, const char *text, double *value, GError **error)
{
  const char *expected = flame_quantity_parse (kind, text, value);
  g_autofree char *shown = NULL;

  if (expected == NULL)
    return TRUE;

  shown = g_utf8_make_valid (text, -1);
  g_set_error (error, FLAME_ERROR, FLAME_ERROR_INVALID, "“%s” is not %s", shown, expected);
  return FALSE;
}

static gboolean
parse_whole (FlameQuantity kind, const char *text, gint64 *number, GError **error)
{
  double value;

  if (!parse (kind, text, &value, error))
    return FALSE;

  *number = (gint64) value;
  return TRUE;
}

gboolean
flame_parse_duration (const char *text, gint64 *duration_ns, GError **error)
{
  return parse_whole (FLAME_QUANTITY_DURATION, text, duration_ns, error);
}

gboolean
flame_parse_size (const char *text, gint64 *n_bytes, GError **error)
{
  return parse_whole (FLAME_QUANTITY_SIZE, text, n_bytes, error);
}

gboolean
flame_parse_percent (const char *text, double *percent, GError **error)
{
  return parse (FLAME_QUANTITY_PERCENT, text, percent, error);
}

gboolean
flame_parse_sampling (const char *text, gint64 *sampling, GError **error)
{
  return parse_whole (FLAME_QUANTITY_SAMPLING, text, sampling, error);
}

char *
flame_format_duration (gint64 duration_ns)
{
  static const char *const units[] = { "ns", "µs", "ms", "s" };
  char digits[G_ASCII_DTOSTR_BUF_SIZE];
  double value = (double) duration_ns;
  guint unit = 0;

  for (; ABS (value) >= 999.5 && unit < G_N_ELEMENTS (units) - 1; unit++)
    value /= 1000;

  g_ascii_formatd (digits, sizeof digits, ABS (value) < 999.5 ? "%.3g" : "%.0f", value);
  return g_strconcat (digits, " ", units[unit], NULL);
}
