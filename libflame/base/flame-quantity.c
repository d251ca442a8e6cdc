/* Numbers with units, as people type them. The probe reads its settings with this in programs that
 * have no GLib, and under any locale. */

#include "libflame/base/flame-quantity.h"

#include "libflame/base/flame-units.h"

#define MAX_QUANTITY 1e18
#define MAX_SAMPLE_RATE 100000
#define MAX_LENGTH 128

typedef struct
{
  const char *name;
  double factor;
} Unit;

static const Unit duration_units[] = {
  { "ns", 1 }, { "us", 1e3 }, { "ms", 1e6 }, { "s", 1e9 }, { NULL },
};

static const Unit size_units[] = {
  { "", 1 },         { "b", 1 },       { "k", 0x1p10 },   { "kb", 0x1p10 },
  { "kib", 0x1p10 }, { "m", 0x1p20 },  { "mb", 0x1p20 },  { "mib", 0x1p20 },
  { "g", 0x1p30 },   { "gb", 0x1p30 }, { "gib", 0x1p30 }, { NULL },
};

static const Unit rate_units[] = { { "", 1 }, { "hz", 1 }, { "k", 1e3 }, { "khz", 1e3 }, { NULL } };

static const Unit percent_units[] = { { "", 1 }, { "%", 1 }, { NULL } };

static const struct
{
  const Unit *units;
  const char *expected;
} kinds[] = {
  [FLAME_QUANTITY_DURATION] = { duration_units, "a duration, such as 500us, 1.5ms or 2s" },
  [FLAME_QUANTITY_SIZE] = { size_units, "a size, such as 512K, 64M or 1G" },
  [FLAME_QUANTITY_PERCENT] = { percent_units, "a percentage, such as 10%" },
  [FLAME_QUANTITY_SAMPLING] = { rate_units,
                                "off, stalls, or a rate from 1 to 100kHz, such as 1000 or 1kHz" },
};

/* Takes one character off @text, and gives the plain one that it stands for, in lower case. */
static char
take_character (const guchar **text)
{
  guint length = **text < 0xc0 ? 1 : **text < 0xe0 ? 2 : 3;
  gunichar c = *(*text)++ & (length == 1 ? 0xff : 0x7f >> length);

  for (; length > 1 && (**text & 0xc0) == 0x80; length--)
    c = c << 6 | (*(*text)++ & 0x3f);

  if (c >= 0xff01 && c <= 0xff5e) /* of full width */
    c -= 0xff01 - '!';
  if (c == 0xb5 || c == 0x3bc) /* the micro sign, and mu */
    return 'u';
  if ((c >= '\t' && c <= '\r') || c == 0xa0 || (c >= 0x2000 && c <= 0x200a) || c == 0x202f ||
      c == 0x3000)
    return ' ';
  return (char) (c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c < 0x80 && length == 1 ? c : '?');
}

/* Also takes the spaces off both ends. Text that is too long becomes empty. */
static const char *
simplify (const char *text, char plain[MAX_LENGTH])
{
  const guchar *rest = (const guchar *) text;
  gsize length = 0;

  while (*rest != '\0' && length < MAX_LENGTH - 1)
    plain[length++] = take_character (&rest);
  while (length > 0 && (plain[length - 1] == ' ' || *rest != '\0'))
    length--;
  plain[length] = '\0';
  return plain + strspn (plain, " ");
}

static gboolean
parse_number (const char *text, const Unit *units, double *value)
{
  double digits = 0, divisor = 1;
  guint n_digits = 0, n_points = 0;

  for (; *text != '\0' && strchr ("0123456789.,", *text) != NULL; text++)
    if (*text == '.' || *text == ',')
      n_points++;
    else
      {
        digits = digits * 10 + (*text - '0');
        divisor *= n_points > 0 ? 10 : 1;
        n_digits++;
      }

  text += strspn (text, " ");
  while (units->name != NULL && strcmp (text, units->name) != 0)
    units++;

  *value = digits / divisor * units->factor;
  return n_digits > 0 && n_points <= 1 && *value <= MAX_QUANTITY &&
         (units->name != NULL || (digits == 0 && *text == '\0'));
}

/* "1,000" may be a thousand or one, so only kilohertz may have a fraction. */
static gboolean
parse_sampling (const char *text, double *value)
{
  *value = strcmp (text, "off") == 0 ? FLAME_SAMPLING_OFF : FLAME_SAMPLING_STALLS;
  return strcmp (text, "off") == 0 || strcmp (text, "stalls") == 0 ||
         (parse_number (text, rate_units, value) && *value >= 1 && *value <= MAX_SAMPLE_RATE &&
          (strpbrk (text, ",.") == NULL || strchr (text, 'k') != NULL));
}

const char *
flame_quantity_parse (FlameQuantity kind, const char *text, double *value)
{
  char buffer[MAX_LENGTH];
  const char *plain = simplify (text, buffer);

  if (!(kind == FLAME_QUANTITY_SAMPLING ? parse_sampling (plain, value)
                                        : parse_number (plain, kinds[kind].units, value)))
    return kinds[kind].expected;

  if (kind != FLAME_QUANTITY_PERCENT && *value > 0)
    *value = (double) (gint64) (*value + 0.5);
  return NULL;
}
