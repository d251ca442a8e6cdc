#pragma once

/* The object that --json prints: one list with an item a line, and the profile's notes. */

#include "libflame/formats/io/flame-output.h"
#include "libflame/formats/json/flame-json-quoter.h"

typedef struct
{
  FlameProfile *profile;
  FlameOutput *output;
  FlameJsonQuoter *quoter;
  gsize n_items;
} FlameAnswer;

/* Begins the list named @key. @profile and @output must outlive it. */
FlameAnswer *flame_answer_new (FlameProfile *profile, FlameOutput *output, const char *key);
void flame_answer_free (FlameAnswer *self);

/* Begins an object in the list with its first member. The others follow. */
void flame_answer_add_item (FlameAnswer *self, const char *key, const char *text);
void flame_answer_add_text (FlameAnswer *self, const char *key, const char *text);
void flame_answer_add_int (FlameAnswer *self, const char *key, gint64 value);
void flame_answer_add_boolean (FlameAnswer *self, const char *key, gboolean value);
void flame_answer_add_names (FlameAnswer *self, const char *key, const GArray *labels);

/* Ends the list. What is added after this is a member of the whole. */
void flame_answer_end_list (FlameAnswer *self);
void flame_answer_add_notes (FlameAnswer *self, const char *key, FlameProfile *profile);
void flame_answer_end (FlameAnswer *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FlameAnswer, flame_answer_free)
