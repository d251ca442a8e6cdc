#include "libflame/cli/flame-answer.h"

#include "libflame/analysis/flame-notes.h"

FlameAnswer *
flame_answer_new (FlameProfile *profile, FlameOutput *output, const char *key)
{
  FlameAnswer *self = g_new (FlameAnswer, 1);

  *self = (FlameAnswer){ profile, output, flame_json_quoter_new (profile, FLAME_JSON_PLAIN) };
  flame_output_printf (output, "{\"%s\": [", key);
  return self;
}

void
flame_answer_free (FlameAnswer *self)
{
  flame_json_quoter_free (self->quoter);
  g_free (self);
}

static void
add_member (FlameAnswer *self, const char *key, const char *value)
{
  flame_output_text (self->output, ", \"");
  flame_output_text (self->output, key);
  flame_output_text (self->output, "\": ");
  flame_output_text (self->output, value);
}

void
flame_answer_add_item (FlameAnswer *self, const char *key, const char *text)
{
  flame_output_printf (self->output, "%s\n  {\"%s\": %s", self->n_items++ > 0 ? "}," : "", key,
                       flame_json_quote (self->quoter, text));
}

void
flame_answer_add_text (FlameAnswer *self, const char *key, const char *text)
{
  add_member (self, key, text != NULL ? flame_json_quote (self->quoter, text) : "null");
}

void
flame_answer_add_int (FlameAnswer *self, const char *key, gint64 value)
{
  add_member (self, key, "");
  flame_output_int (self->output, value);
}

void
flame_answer_add_boolean (FlameAnswer *self, const char *key, gboolean value)
{
  add_member (self, key, value ? "true" : "false");
}

void
flame_answer_add_names (FlameAnswer *self, const char *key, const GArray *labels)
{
  add_member (self, key, "[");
  for (guint i = 0; i < labels->len; i++)
    flame_output_printf (self->output, "%s%s", i > 0 ? ", " : "",
                         flame_json_quote_name (self->quoter, g_array_index (labels, guint32, i)));
  flame_output_text (self->output, "]");
}

void
flame_answer_end_list (FlameAnswer *self)
{
  flame_output_text (self->output, self->n_items > 0 ? "}\n]" : "]");
}

void
flame_answer_add_notes (FlameAnswer *self, const char *key, FlameProfile *profile)
{
  g_auto (GStrv) notes = flame_profile_get_notes (profile);

  add_member (self, key, "[");
  for (guint i = 0; notes[i] != NULL; i++)
    flame_output_printf (self->output, "%s%s", i > 0 ? ", " : "",
                         flame_json_quote (self->quoter, notes[i]));
  flame_output_text (self->output, "]");
}

void
flame_answer_end (FlameAnswer *self)
{
  flame_answer_add_notes (self, "notes", self->profile);
  flame_output_text (self->output, "}\n");
}
