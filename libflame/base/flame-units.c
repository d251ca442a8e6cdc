/* Durations, sizes and percentages, as people type and read them. */

#include "libflame/base/flame-units.h"

#include "libflame/flame-error.h"

#define MAX_QUANTITY 1e18
#define MAX_SAMPLE_RATE 100000

typedef struct
{
  const char *name;
  double factor;
} Unit;

static const Unit duration_units[] = {
  { "ns", 1 }, { "us", 1e3 }, { "μs", 1e3 }, { "ms", 1e6 }, { "s", 1e9 }, { NULL },
};

static const Unit size_units[] = {
  { "", 1 },         { "b", 1 },       { "k", 0x1p10 },   { "kb", 0x1p10 },
  { "kib", 0x1p10 }, { "m", 0x1p20 },  { "mb", 0x1p20 },  { "mib", 0x1p20 },
  { "g", 0x1p30 },   { "gb", 0x1p30 }, { "gib", 0x1p30 }, { NULL },
};

static const Unit rate_units[] = { { "", 1 }, { "hz", 1 }, { "k", 1e3 }, { "khz", 1e3 }, { NULL } };

static const Unit percent_units[] = { { "", 1 }, { "%", 1 }, { NULL } };

static gboolean
parse_quantity (const char *text, const Unit *units, double *quantity)
{
  /* Normalizing turns the micro sign into a mu, and no-break spaces into spaces. */
  g_autofree char *normal =
      g_utf8_validate (text, -1, NULL) ? g_utf8_normalize (text, -1, G_NORMALIZE_NFKC) : NULL;
  g_autofree char *folded = NULL;
  g_autofree char *digits = NULL;
  const char *unit;
  char *end;
  double number;

  if (normal == NULL)
    return FALSE;

  folded = g_utf8_casefold (g_strstrip (normal), -1);
  digits = g_strndup (folded, strspn (folded, "0123456789.,"));
  number = g_ascii_strtod (g_strdelimit (digits, ",", '.'), &end);
  if (end == digits || *end != '\0')
    return FALSE;

  unit = g_strchug (folded + strlen (digits));
  *quantity = 0;
  for (; units->name != NULL; units++)
    if (g_str_equal (unit, units->name))
      {
        *quantity = number * units->factor;
        return *quantity <= MAX_QUANTITY;
      }

  return number == 0 && *unit == '\0';
}

static gboolean
parse (const char *text, const Unit *units, const char *expected, double *quantity, GError **error)
{
  g_autofree char *shown = NULL;

  if (parse_quantity (text, units, quantity))
    return TRUE;

  shown = g_utf8_make_valid (text, -1);
  g_set_error (error, FLAME_ERROR, FLAME_ERROR_INVALID, "“%s” is not %s", shown, expected);
  return FALSE;
}

gboolean
flame_parse_duration (const char *text, gint64 *duration_ns, GError **error)
{
  double quantity;

  if (!parse (text, duration_units, "a duration, such as 500us, 1.5ms or 2s", &quantity, error))
    return FALSE;

  *duration_ns = (gint64) (quantity + 0.5);
  return TRUE;
}

gboolean
flame_parse_size (const char *text, gint64 *n_bytes, GError **error)
{
  double quantity;

  if (!parse (text, size_units, "a size, such as 512K, 64M or 1G", &quantity, error))
    return FALSE;

  *n_bytes = (gint64) (quantity + 0.5);
  return TRUE;
}

gboolean
flame_parse_percent (const char *text, double *percent, GError **error)
{
  return parse (text, percent_units, "a percentage, such as 10%", percent, error);
}

gboolean
flame_parse_sampling (const char *text, gint64 *sampling, GError **error)
{
  g_autofree char *word = g_strstrip (g_utf8_make_valid (text, -1));
  double rate = 0;

  if (g_ascii_strcasecmp (word, "off") == 0)
    *sampling = FLAME_SAMPLING_OFF;
  else if (g_ascii_strcasecmp (word, "stalls") == 0)
    *sampling = FLAME_SAMPLING_STALLS;
  else if (parse_quantity (word, rate_units, &rate) && rate >= 1 && rate <= MAX_SAMPLE_RATE &&
           (strpbrk (word, ",.") == NULL || strpbrk (word, "kK") != NULL))
    *sampling = (gint64) (rate + 0.5);
  else
    {
      g_set_error (error, FLAME_ERROR, FLAME_ERROR_INVALID,
                   "“%s” is not off, stalls, or a rate from 1 to 100kHz, such as 1000 or 1kHz",
                   word);
      return FALSE;
    }

  return TRUE;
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
