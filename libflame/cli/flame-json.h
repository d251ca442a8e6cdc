#pragma once

/* The object that --json prints: one list with an item a line, and the profile's notes. */

#include "libflame/formats/flame-json-quoter.h"
#include "libflame/formats/flame-output.h"

typedef struct
{
  FlameProfile *profile;
  FlameOutput *output;
  FlameJsonQuoter *quoter;
  gsize n_items;
} FlameJson;

/* Begins the list named @key. @profile and @output must outlive it. */
FlameJson *flame_json_new (FlameProfile *profile, FlameOutput *output, const char *key);
void flame_json_free (FlameJson *self);

/* Begins an object in the list with its first member. The others follow. */
void flame_json_add_item (FlameJson *self, const char *key, const char *text);
void flame_json_add_text (FlameJson *self, const char *key, const char *text);
void flame_json_add_int (FlameJson *self, const char *key, gint64 value);
void flame_json_add_boolean (FlameJson *self, const char *key, gboolean value);
void flame_json_add_names (FlameJson *self, const char *key, const GArray *labels);

/* Ends the list. What is added after this is a member of the whole. */
void flame_json_end_list (FlameJson *self);
void flame_json_add_notes (FlameJson *self, const char *key, FlameProfile *profile);
void flame_json_end (FlameJson *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FlameJson, flame_json_free)
