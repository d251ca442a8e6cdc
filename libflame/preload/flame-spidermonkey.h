#pragma once

/* What is used of SpiderMonkey, the engine of GJS. All but the first two are for the thread that
 * owns @context, and only while recording. */

#include <glib.h>
#include <stdbool.h>

/* Finds its functions among those that @library can reach. FALSE if any is missing. */
gboolean flame_spidermonkey_load (void *library);

/* Whether flame_spidermonkey_name_function() knows this version. */
gboolean flame_spidermonkey_can_name_functions (void);

/* @callback is called on that thread soon after each request, if JavaScript goes on running. A
 * request is safe in a signal handler. */
void flame_spidermonkey_add_interrupt (gpointer context, bool (*callback) (gpointer context));
void flame_spidermonkey_interrupt (gpointer context);

/* The catalog's entries for all frames, outermost first, but for the first @n_known, which are left
 * as they are. Gives the depth; or 0 if that is more than @size, or now is no time to ask. It may
 * collect garbage. */
guint
flame_spidermonkey_list_frames (gpointer context, guint32 *entries, guint n_known, guint size);

/* The entry of a JSFunction, or 0 if it has no source. */
guint32 flame_spidermonkey_name_function (gpointer context, gpointer callee);
