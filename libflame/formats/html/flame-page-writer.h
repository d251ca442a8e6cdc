#pragma once

/* Writes the JSON inside the web page. Wherever there is a @key, it is NULL for an element of an
 * array. */

#include "libflame/analysis/flame-tree.h"
#include "libflame/formats/io/flame-output.h"

typedef struct _FlamePageWriter FlamePageWriter;

FlamePageWriter *flame_page_writer_new (FlameProfile *profile, FlameOutput *output);
void flame_page_writer_free (FlamePageWriter *self);

/* False once the export has failed or was cancelled. */
gboolean flame_page_is_wanted (FlamePageWriter *self);

void flame_page_begin (FlamePageWriter *self, const char *key, const char *bracket);
void flame_page_end (FlamePageWriter *self, const char *bracket);

void flame_page_put_int (FlamePageWriter *self, const char *key, gint64 value);
void flame_page_put_boolean (FlamePageWriter *self, const char *key, gboolean value);
void flame_page_put_text (FlamePageWriter *self, const char *key, const char *text);

/* Makes @text one printable line, and frees it. NULL is written as "". */
void flame_page_take_line (FlamePageWriter *self, const char *key, char *text);

/* An array of such lines. @lines may be NULL. */
void flame_page_put_lines (FlamePageWriter *self, const char *key, GStrv lines);

/* The number by which the page knows @label, which is NULL for the root of a graph. Of @name, only
 * FLAME_FUNCTION counts. */
void flame_page_put_label (FlamePageWriter *self,
                           const char *key,
                           const FlameLabel *label,
                           guint32 name);

/* What those numbers stand for. Comes last. */
void flame_page_put_labels (FlamePageWriter *self);

/* Writes the array @key by running @statement for each index @i below @n. */
#define FLAME_PAGE_PUT_ARRAY(self, key, i, n, statement) \
  G_STMT_START                                           \
  {                                                      \
    flame_page_begin (self, key, "[");                   \
    if (flame_page_is_wanted (self))                     \
      for (guint i = 0; (i) < (n); (i)++)                \
        (statement);                                     \
    flame_page_end (self, "]");                          \
  }                                                      \
  G_STMT_END

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FlamePageWriter, flame_page_writer_free)
