/* Turns yajl's callbacks into batches of tokens, and enforces the limits on JSON. json-glib would
 * take 15 times a trace's size in memory. */

#include "libflame/formats/json/flame-json-reader.h"

#include <glib/gi18n-lib.h>

#include "flame-config.h"

#if FLAME_HAVE_YAJL
#include <yajl/yajl_parse.h>
#endif

/* Small enough for a batch to stay in the cache. yajl starts an unfinished token all over with each
 * block, so blocks grow inside a long one. */
#define MIN_BLOCK_SIZE (16 * 1024)
#define MAX_BLOCK_SIZE (1024 * 1024)

/* How far past a block the end of the input is noticed. */
#define LOOKAHEAD 64

/* Big Flame Graph JSON takes two levels for a scope. */
#define MAX_NESTING (2 * FLAME_MAX_INPUT_DEPTH + 10)

typedef struct
{
  gsize line;
  gsize column;
} Position;

struct _FlameJsonTokens
{
  FlameInput *input;
  gpointer parser; /* made for the first block */
  FlameSlice block;
  gsize n_left; /* from the block's start to the end of the input, or 0 if that is not in sight */
  Position block_start;
  guint32 bracket_offset;
  gsize n_silent; /* bytes since the last block that had a token */
  guint depth;
  gboolean at_end;

  FlameJsonToken *batch;
  gsize n_tokens;
  gsize capacity;
  GStringChunk *copies; /* texts that yajl unescaped, or joined from two blocks */
};

static Position
locate (FlameJsonTokens *self, gsize offset)
{
  Position position = self->block_start;
  const char *line = self->block.data;
  const char *end = line + offset;

  for (const char *at; (at = memchr (line, '\n', end - line)) != NULL; line = at + 1)
    position = (Position){ position.line + 1, 0 };

  position.column += end - line;
  return position;
}

static char *
describe_offset (FlameJsonTokens *self, gsize offset)
{
  Position position = locate (self, MIN (offset, self->block.length));

  return g_strdup_printf (_ ("line %zu, column %zu"), position.line + 1, MAX (position.column, 1));
}

static inline gboolean
add_token (FlameJsonTokens *self, FlameJsonType type, const char *text, gsize length)
{
  if (G_UNLIKELY (self->n_tokens == self->capacity))
    {
      self->capacity = 2 * self->capacity + 1024;
      self->batch = g_renew (FlameJsonToken, self->batch, self->capacity);
    }

  self->batch[self->n_tokens++] = (FlameJsonToken){ { text, length }, type, self->bracket_offset };
  return TRUE;
}

#if FLAME_HAVE_YAJL

static inline gboolean
add_text (FlameJsonTokens *self, FlameJsonType type, const char *text, gsize length)
{
  if (G_UNLIKELY ((guintptr) text - (guintptr) self->block.data >= self->block.length))
    text = g_string_chunk_insert_len (self->copies, text, length);

  return add_token (self, type, text, length);
}

static gboolean
add_bracket (FlameJsonTokens *self, FlameJsonType type)
{
  self->depth += type == FLAME_JSON_CLOSE ? -1 : 1;
  self->bracket_offset = yajl_get_bytes_consumed (self->parser);
  return self->depth <= MAX_NESTING && add_token (self, type, "", 0);
}

static int
on_null (void *self)
{
  return add_token (self, FLAME_JSON_NULL, "", 0);
}

static int
on_boolean (void *self, int value)
{
  return add_token (self, value ? FLAME_JSON_TRUE : FLAME_JSON_FALSE, "", 0);
}

static int
on_number (void *self, const char *text, size_t length)
{
  return add_text (self, FLAME_JSON_NUMBER, text, length);
}

static int
on_string (void *self, const unsigned char *text, size_t length)
{
  return add_text (self, FLAME_JSON_STRING, (const char *) text, length);
}

static int
on_object (void *self)
{
  return add_bracket (self, FLAME_JSON_OBJECT);
}

static int
on_array (void *self)
{
  return add_bracket (self, FLAME_JSON_ARRAY);
}

static int
on_close (void *self)
{
  return add_bracket (self, FLAME_JSON_CLOSE);
}

/* yajl does not check its allocations, and would crash on one that fails. */
static void *
allocate (void *context, size_t size)
{
  return g_malloc (size);
}

static void *
reallocate (void *context, void *memory, size_t size)
{
  return g_realloc (memory, size);
}

static void
release (void *context, void *memory)
{
  g_free (memory);
}

static gpointer
parser_new (FlameJsonTokens *self)
{
  static const yajl_callbacks callbacks = {
    .yajl_null = on_null,
    .yajl_boolean = on_boolean,
    .yajl_number = on_number,
    .yajl_string = on_string,
    .yajl_map_key = on_string,
    .yajl_start_map = on_object,
    .yajl_start_array = on_array,
    .yajl_end_map = on_close,
    .yajl_end_array = on_close,
  };
  yajl_handle parser =
      yajl_alloc (&callbacks, &(yajl_alloc_funcs){ allocate, reallocate, release }, self);

  /* Bad UTF-8 in a name is mended later, and is no reason to refuse a file. */
  yajl_config (parser, yajl_dont_validate_strings, 1);
  return parser;
}

/* Many tracers leave a comma after their last event. @offset is that of the unexpected byte. */
static gboolean
forgive_last_comma (FlameJsonTokens *self, gsize offset)
{
  if (self->block.data[offset] != ']' || self->n_left == 0)
    return FALSE;

  for (gsize i = offset + 1; i < self->n_left; i++)
    if (!g_ascii_isspace (self->block.data[i]) && self->block.data[i] != '}')
      return FALSE;

  self->depth = 0;
  return TRUE;
}

static void
parse_block (FlameJsonTokens *self)
{
  const unsigned char *data = (const unsigned char *) self->block.data;
  g_autofree char *place = NULL;
  yajl_status status;
  gsize offset;
  char *cause;

  if (self->parser == NULL)
    self->parser = parser_new (self);

  status = yajl_parse (self->parser, data, self->block.length);
  if (status == yajl_status_ok)
    return;

  self->at_end = TRUE;
  offset = CLAMP (yajl_get_bytes_consumed (self->parser), 1, self->block.length);
  place = describe_offset (self, offset);
  if (status == yajl_status_client_canceled)
    {
      flame_input_fail (self->input, FLAME_ERROR_TOO_LARGE,
                        _ ("at %s, it nests deeper than the limit of %d scopes"), place,
                        FLAME_MAX_INPUT_DEPTH);
      return;
    }

  cause = (char *) yajl_get_error (self->parser, FALSE, NULL, 0);
  if (!forgive_last_comma (self, offset - 1))
    flame_input_fail (self->input, FLAME_ERROR_INVALID, _ ("at %s, it is not valid JSON (%s)"),
                      place, g_strchomp (cause));
  yajl_free_error (self->parser, (unsigned char *) cause);
}

#else

static void
parse_block (FlameJsonTokens *self)
{
  self->at_end = TRUE;
  flame_input_fail (
      self->input, FLAME_ERROR_UNSUPPORTED,
      _ ("it is JSON, and this flame-profiler was built without yajl, which reads that; "
         "install yajl and build with -Djson-import=enabled"));
}

#endif

void
flame_json_init (FlameJsonReader *self, FlameInput *input)
{
  FlameJsonTokens *tokens = g_new0 (FlameJsonTokens, 1);

  tokens->input = input;
  tokens->block.data = "";
  tokens->copies = g_string_chunk_new (MIN_BLOCK_SIZE);
  self->tokens = tokens;
  flame_json_refill (self);
}

void
flame_json_clear (FlameJsonReader *self)
{
  g_autofree FlameJsonTokens *tokens = g_steal_pointer (&self->tokens);

  if (tokens == NULL)
    return;

#if FLAME_HAVE_YAJL
  g_clear_pointer (&tokens->parser, yajl_free);
#endif
  g_string_chunk_free (tokens->copies);
  g_free (tokens->batch);
}

static void
next_block (FlameJsonTokens *self)
{
  gsize size = CLAMP (self->n_silent, MIN_BLOCK_SIZE, MAX_BLOCK_SIZE);
  FlameSlice ahead;

  self->block_start = locate (self, self->block.length);
  self->bracket_offset = 0;
  flame_input_skip (self->input, self->block.length);

  ahead = flame_input_peek (self->input, size + LOOKAHEAD);
  self->block = (FlameSlice){ ahead.data, MIN (ahead.length, size) };
  self->n_left = ahead.length < size + LOOKAHEAD ? ahead.length : 0;
  self->at_end = ahead.length == 0 || !flame_input_check (self->input, NULL);
}

void
flame_json_refill (FlameJsonReader *self)
{
  FlameJsonTokens *tokens = self->tokens;

  tokens->n_tokens = 0;
  g_string_chunk_clear (tokens->copies);

  for (tokens->n_silent = 0; tokens->n_tokens == 0 && !tokens->at_end;
       tokens->n_silent += tokens->block.length)
    {
      if (tokens->n_silent > FLAME_MAX_TOKEN_SIZE)
        {
          g_autofree char *place = describe_offset (tokens, tokens->block.length);

          flame_input_fail (tokens->input, FLAME_ERROR_TOO_LARGE,
                            _ ("at %s, a value is longer than the limit of %d MiB"), place,
                            FLAME_MAX_TOKEN_MIB);
        }

      next_block (tokens);
      if (!tokens->at_end)
        parse_block (tokens);
    }

  self->at_end = tokens->n_tokens == 0;
  if (self->at_end)
    add_token (tokens, FLAME_JSON_END, "", 0);

  self->next = tokens->batch;
  self->end = tokens->batch + tokens->n_tokens;
}

char *
flame_json_locate (FlameJsonReader *self)
{
  const FlameJsonToken *taken = self->next - (self->next > self->tokens->batch);

  return describe_offset (self->tokens, taken->offset);
}

gboolean
flame_json_finish (FlameJsonReader *self)
{
  while (!self->at_end)
    flame_json_refill (self);

  return self->tokens->depth > 0;
}
