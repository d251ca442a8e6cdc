/* JSON text from json-glib, and a cache of it for writers that repeat a name many times. */

#include "libflame/formats/json/flame-json-quoter.h"

struct _FlameJsonQuoter
{
  FlameProfile *profile;
  FlameJsonPlace place;
  GHashTable *quoted_of_text;
  const char **quoted_of_name; /* by name_id */
};

/* Takes @text. Linear, unlike g_string_replace(). */
static char *
replace (char *text, const char *old, const char *new)
{
  g_autofree char *taken = text;
  g_auto (GStrv) parts = g_strsplit (taken, old, 0);

  return g_strjoinv (new, parts);
}

char *
flame_json_print (JsonNode *node, FlameJsonPlace place)
{
  /* json-glib 1.6 lets U+001F through, which JSON forbids. */
  char *text = replace (json_to_string (node, FALSE), "\x1f", "\\u001f");

  return place == FLAME_JSON_IN_HTML ? replace (text, "<", "\\u003c") : text;
}

FlameJsonQuoter *
flame_json_quoter_new (FlameProfile *profile, FlameJsonPlace place)
{
  FlameJsonQuoter *self = g_new0 (FlameJsonQuoter, 1);

  self->profile = profile;
  self->place = place;
  self->quoted_of_text = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  self->quoted_of_name = g_new0 (const char *, profile->n_labels);
  return self;
}

void
flame_json_quoter_free (FlameJsonQuoter *self)
{
  g_hash_table_unref (self->quoted_of_text);
  g_free (self->quoted_of_name);
  g_free (self);
}

const char *
flame_json_quote (FlameJsonQuoter *self, const char *text)
{
  char *quoted = g_hash_table_lookup (self->quoted_of_text, text);

  if (quoted == NULL)
    {
      g_autoptr (JsonNode) node = json_node_init_string (json_node_alloc (), text);

      quoted = flame_json_print (node, self->place);
      g_hash_table_insert (self->quoted_of_text, g_strdup (text), quoted);
    }

  return quoted;
}

const char *
flame_json_quote_name (FlameJsonQuoter *self, guint32 label)
{
  const FlameLabel *named = &self->profile->labels[label];

  if (self->quoted_of_name[named->name_id] == NULL)
    self->quoted_of_name[named->name_id] = flame_json_quote (self, named->name);

  return self->quoted_of_name[named->name_id];
}
