/* Parses the numbers of other tools' files, straight into integers.
 *
 * g_ascii_strtod() would not do for times: a double has 16 digits, and the nanoseconds since 1970
 * have 19. It is also slower; see docs/performance.md. */

#include "libflame/formats/io/flame-number.h"

#include <math.h>

#define MAX_EXPONENT 100000

/* @digits times 10^@exponent */
typedef struct
{
  gboolean is_negative;
  guint64 digits;
  gint64 exponent;
} Decimal;

static inline gboolean
is_digit (const char *at, const char *end)
{
  return at < end && *at >= '0' && *at <= '9';
}

static inline gboolean
take_sign (const char **at, const char *end)
{
  return *at < end && (**at == '-' || **at == '+') && *(*at)++ == '-';
}

static inline gboolean
add_digit (Decimal *self, char digit)
{
  if (self->digits >= G_MAXUINT64 / 10)
    return FALSE;

  self->digits = self->digits * 10 + (digit - '0');
  return TRUE;
}

static gboolean
add_exponent (Decimal *self, const char *at, const char *end)
{
  gboolean is_negative = take_sign (&at, end);
  gint64 exponent = 0;

  if (at == end)
    return FALSE;

  for (; is_digit (at, end); at++)
    exponent = MIN (exponent * 10 + (*at - '0'), MAX_EXPONENT);

  self->exponent += is_negative ? -exponent : exponent;
  return at == end;
}

static gboolean
parse_decimal (FlameSlice text, Decimal *self)
{
  const char *at = text.data;
  const char *end = at + text.length;

  *self = (Decimal){ .is_negative = take_sign (&at, end) };
  if (!is_digit (at, end) && !(is_digit (at + 1, end) && *at == '.'))
    return FALSE;

  for (; is_digit (at, end); at++)
    self->exponent += !add_digit (self, *at);

  if (at < end && *at == '.')
    for (at++; is_digit (at, end); at++)
      self->exponent -= add_digit (self, *at);

  return at == end || ((*at == 'e' || *at == 'E') && add_exponent (self, at + 1, end));
}

gboolean
flame_slice_to_fixed (FlameSlice self, guint n_decimals, gint64 *value)
{
  Decimal number;

  if (!parse_decimal (self, &number))
    return FALSE;

  for (number.exponent += n_decimals; number.exponent < 0 && number.digits > 0; number.exponent++)
    number.digits = number.digits / 10 + (number.exponent == -1 && number.digits % 10 >= 5);

  for (; number.exponent > 0 && number.digits > 0; number.exponent--)
    if (!add_digit (&number, '0'))
      return FALSE;

  if (number.digits > FLAME_MAX_FIXED)
    return FALSE;

  *value = number.is_negative ? -(gint64) number.digits : (gint64) number.digits;
  return TRUE;
}

gboolean
flame_slice_to_double (FlameSlice self, double *value)
{
  g_autofree char *text = NULL;
  Decimal number;

  if (!parse_decimal (self, &number))
    return FALSE;

  if (number.exponent == 0)
    *value = number.is_negative ? -(double) number.digits : (double) number.digits;
  else
    {
      text = g_strndup (self.data, self.length);
      *value = g_ascii_strtod (text, NULL);
    }

  return isfinite (*value);
}
