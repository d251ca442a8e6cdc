#pragma once

#include "libflame/formats/io/flame-input.h"

typedef enum
{
  FLAME_JSON_END, /* of the input, wherever that is; it repeats for ever */
  FLAME_JSON_CLOSE,
  FLAME_JSON_OBJECT,
  FLAME_JSON_ARRAY,
  FLAME_JSON_STRING, /* or a member's name */
  FLAME_JSON_NUMBER,
  FLAME_JSON_TRUE,
  FLAME_JSON_FALSE,
  FLAME_JSON_NULL,
} FlameJsonType;

typedef struct
{
  FlameSlice text; /* of a string or a number; otherwise empty */
  FlameJsonType type;
  guint32 offset; /* of the latest bracket in the batch's input; for messages */
} FlameJsonToken;

typedef struct _FlameJsonTokens FlameJsonTokens;

/* Reads JSON of any size from front to back. Each function takes one whole value, and skips it if
 * it is of another type. When the input ends or fails, every object and array seems to end. A text
 * is valid until the next call. Bad syntax, or JSON that is past a limit, fails the input. */
typedef struct
{
  gboolean at_end; /* the input has ended, so the last value may be cut off */

  /*< private >*/
  FlameJsonTokens *tokens;
  const FlameJsonToken *next;
  const FlameJsonToken *end;
} FlameJsonReader;

/* Whether @head begins like an object or an array, and whether the head of @input is an object
 * with a member called @name. These work without yajl. */
gboolean flame_json_begins (FlameSlice head);
gboolean flame_json_detect_member (FlameInput *input, const char *name);

void flame_json_init (FlameJsonReader *self, FlameInput *input);
void flame_json_clear (FlameJsonReader *self);

/* Reads on to the end of the input. Returns whether that came too early. */
gboolean flame_json_finish (FlameJsonReader *self);

/* "line 3, column 14" */
char *flame_json_locate (FlameJsonReader *self);

void flame_json_skip (FlameJsonReader *self);

/* @type is FLAME_JSON_OBJECT or FLAME_JSON_ARRAY. If this succeeds, loop over flame_json_member()
 * or flame_json_element() until it gives FALSE, and take one value in each turn. */
gboolean flame_json_enter (FlameJsonReader *self, FlameJsonType type);

/* Both also take a number in a string. See flame-number.h. */
gboolean flame_json_fixed (FlameJsonReader *self, guint n_decimals, gint64 *value);
gboolean flame_json_double (FlameJsonReader *self, double *value);

/* Takes a string or a number. */
gboolean flame_json_string (FlameJsonReader *self, GString *value);

/* Gets the next batch of at least one token. They and their texts last until the one after. */
void flame_json_refill (FlameJsonReader *self);

static inline FlameJsonType
flame_json_peek (FlameJsonReader *self)
{
  if (G_UNLIKELY (self->next == self->end))
    flame_json_refill (self);
  return self->next->type;
}

/* Takes a string or a number. */
static inline gboolean
flame_json_text (FlameJsonReader *self, FlameSlice *text)
{
  FlameJsonType type = flame_json_peek (self);

  if (G_UNLIKELY (type != FLAME_JSON_STRING && type != FLAME_JSON_NUMBER))
    {
      flame_json_skip (self);
      return FALSE;
    }

  *text = self->next++->text;
  return TRUE;
}

static inline gboolean
flame_json_element (FlameJsonReader *self)
{
  FlameJsonType type = flame_json_peek (self);

  self->next += type == FLAME_JSON_CLOSE;
  return type != FLAME_JSON_CLOSE && type != FLAME_JSON_END;
}

static inline gboolean
flame_json_member (FlameJsonReader *self, FlameSlice *name)
{
  return flame_json_element (self) && flame_json_text (self, name);
}
