#pragma once

/* The object that --json prints: a list with an item on each line, further members, and notes. */

#include <json-glib/json-glib.h>

#include "libflame/analysis/flame-stalls.h"
#include "libflame/formats/io/flame-output.h"

/* Begins the object, and in it the list named @key. */
void flame_answer_begin (FlameOutput *output, const char *key);

/* Ends the list, and begins another. */
void flame_answer_begin_next (FlameOutput *output, const char *key);

/* Takes @item. @index counts from 0. */
void flame_answer_add_item (FlameOutput *output, guint index, JsonObject *item);

/* Takes @members, which follow the list together with the notes of @profile. */
void flame_answer_end (FlameOutput *output, JsonObject *members, FlameProfile *profile);

JsonArray *flame_answer_list_notes (FlameProfile *profile);
JsonArray *flame_answer_list_path (FlameProfile *profile, const FlamePart *part);

/* Sets "startup_ns". */
void flame_answer_set_startup (JsonObject *members, FlameProfile *profile);
