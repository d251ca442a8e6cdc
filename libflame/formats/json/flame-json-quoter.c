#include "libflame/formats/json/flame-json-quoter.h"

#include <json-glib/json-glib.h>

struct _FlameJsonQuoter
{
  FlameProfile *profile;
  FlameJsonPlace place;
  JsonGenerator *generator;
  GString *scratch;
  GStringChunk *storage;
  const char **names; /* by name_id */
  GHashTable *texts;
};

FlameJsonQuoter *
flame_json_quoter_new (FlameProfile *profile, FlameJsonPlace place)
{
  FlameJsonQuoter *self = g_new0 (FlameJsonQuoter, 1);

  self->profile = profile;
  self->place = place;
  self->generator = json_generator_new ();
  self->scratch = g_string_new (NULL);
  self->storage = g_string_chunk_new (16 * 1024);
  self->names = g_new0 (const char *, profile->n_labels);
  self->texts = g_hash_table_new (g_str_hash, g_str_equal);
  return self;
}

void
flame_json_quoter_free (FlameJsonQuoter *self)
{
  g_object_unref (self->generator);
  g_string_free (self->scratch, TRUE);
  g_string_chunk_free (self->storage);
  g_free (self->names);
  g_hash_table_unref (self->texts);
  g_free (self);
}

static const char *
escape (FlameJsonQuoter *self, const char *text)
{
  /* json-glib 1.6 lets U+001F through, which JSON forbids. */
  const char *missed = self->place == FLAME_JSON_IN_HTML ? "\x1f<" : "\x1f";
  g_autoptr (JsonNode) node = json_node_init_string (json_node_alloc (), text);
  g_autofree char *quoted = NULL;

  json_generator_set_root (self->generator, node);
  quoted = json_generator_to_data (self->generator, NULL);

  g_string_truncate (self->scratch, 0);
  for (const char *rest = quoted; *rest != '\0';)
    {
      gsize length = strcspn (rest, missed);

      g_string_append_len (self->scratch, rest, length);
      rest += length;
      if (*rest != '\0')
        g_string_append_printf (self->scratch, "\\u%04x", *rest++);
    }

  return g_string_chunk_insert (self->storage, self->scratch->str);
}

const char *
flame_json_quote_name (FlameJsonQuoter *self, guint32 label)
{
  const FlameLabel *named = &self->profile->labels[label];

  if (self->names[named->name_id] == NULL)
    self->names[named->name_id] = escape (self, named->name);

  return self->names[named->name_id];
}

const char *
flame_json_quote (FlameJsonQuoter *self, const char *text)
{
  const char *quoted = g_hash_table_lookup (self->texts, text);

  if (quoted == NULL)
    {
      quoted = escape (self, text);
      g_hash_table_insert (self->texts, g_string_chunk_insert (self->storage, text),
                           (gpointer) quoted);
    }

  return quoted;
}
