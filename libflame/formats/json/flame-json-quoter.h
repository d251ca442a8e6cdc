#pragma once

#include <json-glib/json-glib.h>

#include "libflame/model/flame-profile-private.h"

FLAME_SHARED_BEGIN

typedef enum
{
  FLAME_JSON_PLAIN,
  FLAME_JSON_IN_HTML, /* "<" is escaped too, so that no text can end a script element */
} FlameJsonPlace;

/* On one line. */
char *flame_json_print (JsonNode *node, FlameJsonPlace place);

/* Turns text into JSON strings, quotes included. Each distinct text is escaped once; the results
 * last as long as the quoter. */
typedef struct _FlameJsonQuoter FlameJsonQuoter;

/* @profile must outlive it. */
FlameJsonQuoter *flame_json_quoter_new (FlameProfile *profile, FlameJsonPlace place);
void flame_json_quoter_free (FlameJsonQuoter *self);

/* A label's name, at the cost of indexing an array. */
const char *flame_json_quote_name (FlameJsonQuoter *self, guint32 label);

/* Any valid UTF-8. */
const char *flame_json_quote (FlameJsonQuoter *self, const char *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FlameJsonQuoter, flame_json_quoter_free)

FLAME_SHARED_END
