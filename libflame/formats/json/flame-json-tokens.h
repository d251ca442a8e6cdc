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

/* Cuts JSON into tokens, a batch at a time. Bad syntax, or JSON that is past a limit, fails the
 * input. */
typedef struct _FlameJsonTokens FlameJsonTokens;

FlameJsonTokens *flame_json_tokens_new (FlameInput *input);
void flame_json_tokens_free (FlameJsonTokens *self);

/* At least one token. They and their texts are valid until the next batch. */
const FlameJsonToken *flame_json_tokens_next_batch (FlameJsonTokens *self, gsize *n_tokens);

/* "line 3, column 14", for a token of the current batch. */
char *flame_json_tokens_locate (FlameJsonTokens *self, const FlameJsonToken *token);

/* Whether the input has ended with brackets still open. */
gboolean flame_json_tokens_stop_short (FlameJsonTokens *self);
