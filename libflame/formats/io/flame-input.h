#pragma once

#include "libflame/flame-error.h"
#include "libflame/formats/flame-format.h"
#include "libflame/formats/io/flame-slice.h"

/* The limits of every reader. */
#define FLAME_MAX_INPUT_GIB 4  /* once unpacked */
#define FLAME_MAX_TOKEN_MIB 16 /* a line of folded stacks, or a string in JSON */
#define FLAME_MAX_INPUT_DEPTH 100000
#define FLAME_MAX_INPUT_THREADS 100000
#define FLAME_MAX_SHARED_NAME_SIZE 65536 /* where a few bytes can refer to a name again */

#define FLAME_MAX_INPUT_SIZE ((guint64) FLAME_MAX_INPUT_GIB << 30)
#define FLAME_MAX_TOKEN_SIZE ((gsize) FLAME_MAX_TOKEN_MIB << 20)

/* How much of its input a format looks at to recognise it. */
#define FLAME_HEAD_SIZE (256 * 1024)

/* A file's content: unpacked if it is gzipped, and as UTF-8 with no byte order mark if it is in
 * another form of Unicode. After a failure, even to open it, or once cancelled, the input seems to
 * end and flame_input_check() reports it; so readers need not check each step. */
FlameInput *flame_input_open (const char *path, const FlameMonitor *monitor);
void flame_input_free (FlameInput *self);

/* As it stands in messages, with its quotes. */
const char *flame_input_get_name (FlameInput *self);

/* What comes next: at least @size bytes, unless the input ends first. Valid until the next peek. */
FlameSlice flame_input_peek (FlameInput *self, gsize size);
void flame_input_skip (FlameInput *self, gsize size);

/* The next @size bytes, or all that are left, aligned for any type. */
GBytes *flame_input_read_bytes (FlameInput *self, gsize size);

/* Whether the end that was reached lies in the middle of a gzip stream. */
gboolean flame_input_stops_short (FlameInput *self);

/* The cause completes "Cannot read “a.json”: ". Only the first counts. Returns FALSE. */
gboolean flame_input_fail (FlameInput *self, FlameError code, const char *format, ...)
    G_GNUC_PRINTF (3, 4);
gboolean flame_input_check (FlameInput *self, GError **error);

/* These fail the input if it is past their limit. */
gboolean flame_input_check_depth (FlameInput *self, gsize depth);
gboolean flame_input_check_name (FlameInput *self, gsize length);
gboolean flame_input_check_threads (FlameInput *self, gsize n_threads);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (FlameInput, flame_input_free)
