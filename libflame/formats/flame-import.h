#pragma once

#include "libflame/formats/json/flame-json-reader.h"
#include "libflame/model/flame-builder.h"
#include "libflame/model/flame-pool.h"

typedef struct
{
  gint64 pid;
  gint64 tid;
  FlameThreadBuilder *builder;
  GArray *samples; /* FlameSample, with the file's own times and weights until they are committed */
} FlameImportThread;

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
  FlamePool *threads;
  guint32 latest_thread;
  gsize n_samples;
  gboolean can_be_named;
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

/* Finds or adds a thread, which is its process's main one if @tid is @pid. Threads are numbered
 * from
 * 1. Past the limit on them, the input fails. */
guint32 flame_import_add_thread (FlameImport *self, gint64 pid, gint64 tid);

/* For formats that have no ids: the next thread of the only process. */
guint32 flame_import_add_next_thread (FlameImport *self, const char *program);

/* Valid until the next thread is added. NULL past the last. */
FlameImportThread *flame_import_get_thread (FlameImport *self, guint32 thread);

/* The profile, with its warnings; or the input's failure. */
FlameProfile *flame_import_finish (FlameImport *self, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (FlameImport, flame_import_clear)

/* Samples are held in memory, 32 bytes each, and a GArray must stay below 4 GiB. */
#define FLAME_MAX_INPUT_SAMPLES 50000000

/* A file's times are at most FLAME_MAX_FIXED from 0. A thread's samples all have one, or none do.
 */
#define FLAME_NO_TIME G_MININT64

typedef enum
{
  FLAME_WEIGHT_NS,
  FLAME_WEIGHT_CYCLES, /* in proportion to time, by a factor that has to be estimated */
  FLAME_WEIGHT_COUNT,  /* no time at all; each is shown as a microsecond */
} FlameWeightUnit;

/* A frame as a file has it. Its texts may be empty or NULL. */
typedef struct
{
  FlameLabel label;
  const char *path; /* of the module */
  const char *build_id;
  guint64 offset; /* in the module's file; of no use without a build id */
  guint inline_depth;
  guint line; /* that the function had reached */
} FlameImportFrame;

/* The name is flagged as the system's if the module is. A missing one is made of the module's. */
guint32 flame_import_add_frame (FlameImport *self, FlameImportFrame frame);

/* Its weight is not negative. */
void flame_import_add_sample (FlameImport *self, guint32 thread, const FlameSample *sample);

/* Fails the input if that many samples are past the limit. */
gboolean flame_import_check_samples (FlameImport *self, gsize n_samples);

/* The main thread of the process whose thread has the heaviest samples, or 0 if there is none. */
guint32 flame_import_find_main_thread (FlameImport *self);

/* The time of the earliest sample, or G_MAXINT64. */
gint64 flame_import_get_start (FlameImport *self);

/* When time begins and what a weight is worth are known only at the end of a file. This then moves
 * the samples into the builder, with times that count from @origin_ns. */
void flame_import_commit_samples (FlameImport *self, gint64 origin_ns, FlameWeightUnit unit);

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
