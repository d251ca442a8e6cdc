/* Writes the JSON inside the web page. */

#include "libflame/formats/html/flame-page-writer.h"

#include "libflame/analysis/flame-hue.h"
#include "libflame/analysis/flame-table.h"
#include "libflame/analysis/flame-text.h"
#include "libflame/formats/flame-caption.h"
#include "libflame/formats/json/flame-json-quoter.h"
#include "libflame/model/flame-pool.h"

/* Its text is interned, since the graphs of one page may come from several profiles. */
typedef struct
{
  const char *name;
  const char *full_name;
  const char *file;
  guint32 line;
  guint32 is_function;
} Label;

struct _FlamePageWriter
{
  FlameOutput *output;
  FlameJsonQuoter *quoter;
  GStringChunk *texts;
  FlamePool *labels; /* 0 is the root */
  gboolean needs_comma;
};

FlamePageWriter *
flame_page_writer_new (FlameProfile *profile, FlameOutput *output)
{
  FlamePageWriter *self = g_new0 (FlamePageWriter, 1);

  self->output = output;
  self->quoter = flame_json_quoter_new (profile, FLAME_JSON_IN_HTML);
  self->texts = g_string_chunk_new (4096);
  self->labels = flame_pool_new (sizeof (Label), sizeof (Label));
  return self;
}

void
flame_page_writer_free (FlamePageWriter *self)
{
  flame_json_quoter_free (self->quoter);
  g_string_chunk_free (self->texts);
  flame_pool_free (self->labels);
  g_free (self);
}

gboolean
flame_page_is_wanted (FlamePageWriter *self)
{
  return flame_output_progress (self->output, 0, 0);
}

static void
put (FlamePageWriter *self, const char *key, const char *json)
{
  flame_output_text (self->output, self->needs_comma ? "," : "");
  if (key != NULL)
    flame_output_printf (self->output, "\n\"%s\":", key);
  flame_output_text (self->output, json);
  self->needs_comma = TRUE;
}

void
flame_page_begin (FlamePageWriter *self, const char *key, const char *bracket)
{
  put (self, key, bracket);
  self->needs_comma = FALSE;
}

void
flame_page_end (FlamePageWriter *self, const char *bracket)
{
  flame_output_text (self->output, bracket);
  self->needs_comma = TRUE;
}

void
flame_page_put_int (FlamePageWriter *self, const char *key, gint64 value)
{
  put (self, key, "");
  flame_output_int (self->output, value);
}

void
flame_page_put_boolean (FlamePageWriter *self, const char *key, gboolean value)
{
  put (self, key, value ? "true" : "false");
}

void
flame_page_put_text (FlamePageWriter *self, const char *key, const char *text)
{
  put (self, key, flame_json_quote (self->quoter, text));
}

void
flame_page_take_line (FlamePageWriter *self, const char *key, char *text)
{
  g_autofree char *printable = flame_text_make_printable (text != NULL ? text : "");

  flame_page_put_text (self, key, printable);
  g_free (text);
}

void
flame_page_put_lines (FlamePageWriter *self, const char *key, GStrv lines)
{
  guint n = lines != NULL ? g_strv_length (lines) : 0;

  FLAME_PAGE_PUT_ARRAY (self, key, i, n, flame_page_take_line (self, NULL, g_strdup (lines[i])));
}

void
flame_page_put_label (FlamePageWriter *self, const char *key, const FlameLabel *label, guint32 name)
{
  Label entry = { 0 };

  if (label != NULL)
    entry = (Label){
      .name = g_string_chunk_insert_const (self->texts, label->name),
      .full_name = g_string_chunk_insert_const (self->texts, label->full_name ?: ""),
      .file = g_string_chunk_insert_const (self->texts, label->file),
      .line = label->line,
      .is_function = (name & FLAME_FUNCTION) != 0,
    };
  flame_page_put_int (self, key, label != NULL ? flame_pool_intern (self->labels, &entry) : 0);
}

static void
put_name (FlamePageWriter *self, const Label *label)
{
  g_autofree char *caption = flame_caption_for_name (label->name ?: FLAME_CAPTION_ROOT);

  flame_page_put_text (self, NULL, caption);
}

static gsize
measure_prefix (const char *name)
{
  return flame_name_skip_prefix (name) - name;
}

static char *
format_location (const Label *label)
{
  return flame_label_format_location (
      &(FlameLabel){ .file = label->file ?: "", .line = label->line });
}

void
flame_page_put_labels (FlamePageWriter *self)
{
  const Label *labels = flame_pool_get (self->labels, 0);
  guint n = flame_pool_get_length (self->labels);

  flame_page_begin (self, "labels", "{");
  FLAME_PAGE_PUT_ARRAY (self, "name", i, n, put_name (self, &labels[i]));
  FLAME_PAGE_PUT_ARRAY (self, "fullName", i, n,
                        flame_page_take_line (self, NULL, g_strdup (labels[i].full_name)));
  FLAME_PAGE_PUT_ARRAY (self, "prefixLength", i, n,
                        flame_page_put_int (self, NULL, measure_prefix (labels[i].name ?: "")));
  FLAME_PAGE_PUT_ARRAY (self, "location", i, n,
                        flame_page_take_line (self, NULL, format_location (&labels[i])));
  FLAME_PAGE_PUT_ARRAY (self, "sampled", i, n,
                        flame_page_put_int (self, NULL, labels[i].is_function));
  FLAME_PAGE_PUT_ARRAY (self, "hue", i, n,
                        flame_page_put_int (self, NULL, flame_name_get_hue (labels[i].name ?: "")));
  flame_page_end (self, "}");
}
