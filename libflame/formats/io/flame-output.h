#pragma once

#include "libflame/flame-error.h"
#include "libflame/formats/flame-format.h"

FLAME_SHARED_BEGIN

/* A buffered file that appears whole or not at all. After a failure, or once cancelled, writes do
 * nothing and flame_output_finish() reports it; so writers need not check each one. */
FlameOutput *flame_output_open (const char *path, const FlameMonitor *monitor, GError **error);
gboolean flame_output_finish (FlameOutput *self, GError **error);
void flame_output_free (FlameOutput *self);

void flame_output_write (FlameOutput *self, gconstpointer data, gsize size);
void flame_output_text (FlameOutput *self, const char *text);
void flame_output_int (FlameOutput *self, gint64 value);

/* @value / 10^@n_decimals, exactly, with a point in any locale and no trailing zeros. */
void flame_output_decimal (FlameOutput *self, gint64 value, guint n_decimals);

/* Not for floating point, which follows the locale. */
void flame_output_printf (FlameOutput *self, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* For a writer's own failures. @cause completes "Cannot write “a.png”: ". */
void flame_output_fail (FlameOutput *self, FlameError code, const char *cause);

/* Cheap enough for every turn of a loop. FALSE means that there is no point in going on. */
gboolean flame_output_progress (FlameOutput *self, gsize n_done, gsize n_total);

/* Progress for a writer that goes through all of @profile's timeline: call it for each scope. */
gboolean flame_output_count_scope (FlameOutput *self, FlameProfile *profile);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FlameOutput, flame_output_free)

FLAME_SHARED_END
