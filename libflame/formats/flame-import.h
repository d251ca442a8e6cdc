#pragma once

#include "libflame/formats/json/flame-json-reader.h"
#include "libflame/model/flame-builder.h"

/* What the readers of other tools' formats have in common. They keep every scope. */
typedef struct
{
  FlameInput *input;
  FlameBuilder *builder;
  FlameJsonReader json; /* only after flame_import_init_json() */
  gboolean has_content; /* something in the file made sense */
  gboolean is_binary;   /* so messages speak of events, and not of lines */
  gboolean stops_short; /* for a reader to set, if it ends where its format cannot */

  /*< private >*/
  gsize n_skipped;
  char *first_skipped;
  guint n_threads;
} FlameImport;

void flame_import_init (FlameImport *self, FlameInput *input);
void flame_import_init_json (FlameImport *self, FlameInput *input);
void flame_import_clear (FlameImport *self);

/* Counts a line or an event that cannot be read: at a line, at the place that the JSON reader has
 * come to, or one whose place is no longer known. */
void flame_import_skip_line (FlameImport *self, gsize line);
void flame_import_skip_here (FlameImport *self);
void flame_import_skip (FlameImport *self);

/* Fails the input, with the place that the JSON reader has come to. */
void flame_import_fail_here (FlameImport *self, const char *cause);

/* For formats that have no ids: the next thread of the only process. */
FlameThreadBuilder *flame_import_add_thread (FlameImport *self, const char *program);

/* The profile, with its warnings; or the input's failure. */
FlameProfile *flame_import_finish (FlameImport *self, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (FlameImport, flame_import_clear)

/* The scopes that are open at one moment of a thread's import. */
typedef struct
{
  FlameImport *import;
  FlameThreadBuilder *thread;
  FlameEvent *scopes; /* outermost first */
  guint depth;
  guint capacity;
} FlameNest;

/* @scope's id is its label. Returns FALSE, having failed the input, if that is too deep. */
gboolean flame_nest_enter (FlameNest *self, FlameEvent scope);

/* Adds the innermost scope to the thread. */
void flame_nest_leave (FlameNest *self, gint64 end_ns);

/* Leaves scopes until @depth are open, each at the end_ns that it was entered with. Returns the end
 * of the last one that was left, or 0. */
gint64 flame_nest_leave_until (FlameNest *self, guint depth);

guint32 flame_nest_get_label (const FlameNest *self, guint index);
void flame_nest_clear (FlameNest *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (FlameNest, flame_nest_clear)
